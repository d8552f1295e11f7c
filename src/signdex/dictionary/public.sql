-- What visitors get. Each view takes the name of a table, and SQLite looks among temporary names
-- first, so every query on the connection reads these. A new table needs a view here.

CREATE TEMP VIEW public_columns AS
SELECT listed.value AS name FROM main.about, json_each(about.value) listed
WHERE about.key = 'public_columns';

CREATE TEMP VIEW examples AS
SELECT
    e.id, sign, recording, start, end, hands, hands_given, dominant, clip, clip_start, e.also,
    iif('signer' IN public_columns, signer, '') AS signer,
    (SELECT json_group_object(key, value) FROM json_each(e.notes) WHERE key IN public_columns)
        AS notes,
    e.public, '' AS origin, '' AS source, '' AS list_id, NULL AS given_start, NULL AS given_end
FROM main.examples e CROSS JOIN main.signs s ON s.id = sign
WHERE e.public AND s.public;

CREATE TEMP VIEW signs AS
SELECT
    id, gloss, variant, also, links, public,
    (SELECT json_group_object(key, value) FROM json_each(s.notes) WHERE key IN public_columns)
        AS notes
FROM main.signs s
WHERE public AND EXISTS (SELECT 1 FROM main.examples WHERE sign = s.id AND public);

CREATE TEMP VIEW recordings AS
SELECT * FROM main.recordings r WHERE EXISTS (SELECT 1 FROM examples WHERE recording = r.id);

CREATE TEMP VIEW hand_images AS
SELECT * FROM main.hand_images WHERE EXISTS (SELECT 1 FROM examples WHERE id = example);

CREATE TEMP VIEW descriptions AS
SELECT * FROM main.descriptions WHERE EXISTS (SELECT 1 FROM examples WHERE id = example);

CREATE TEMP VIEW origins AS SELECT * FROM main.origins WHERE 0;

-- These name no table, since format 1 has none of them.
CREATE TEMP VIEW decisions AS SELECT 1 WHERE 0;
CREATE TEMP VIEW withheld_signers AS SELECT 1 WHERE 0;
CREATE TEMP VIEW listed_names AS SELECT 1 WHERE 0;
CREATE TEMP VIEW clip_ends AS SELECT 1 WHERE 0;
