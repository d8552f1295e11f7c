-- Format 1. Columns named `also`, `notes` and `links` hold JSON. Ids are never used twice.

CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE signs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gloss TEXT NOT NULL,
    variant TEXT NOT NULL,
    also TEXT NOT NULL DEFAULT '[]',
    notes TEXT NOT NULL DEFAULT '{}',
    links TEXT NOT NULL DEFAULT '[]',
    public INTEGER NOT NULL DEFAULT 1,
    UNIQUE (gloss, variant)
);

CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL,  -- of the source file's content, or of the Track if there was no file
    tracker TEXT NOT NULL,
    person TEXT NOT NULL,
    whole INTEGER NOT NULL DEFAULT 1,  -- 0 once the frames of a removed example were erased
    track BLOB NOT NULL
);
CREATE INDEX recordings_by_digest ON recordings (digest, person);

-- A list or folder that examples came from.
CREATE TABLE origins (
    place TEXT PRIMARY KEY,  -- a digest of its path, which tells apart lists of one name
    name TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sign INTEGER NOT NULL REFERENCES signs,
    recording INTEGER REFERENCES recordings,  -- NULL if it has only stored descriptions
    start REAL,
    end REAL,
    hands INTEGER,
    hands_given INTEGER NOT NULL,
    dominant TEXT,
    clip TEXT,  -- a file in clips/
    clip_start REAL,  -- the recording's time at which that file begins
    signer TEXT NOT NULL,
    also TEXT NOT NULL,
    notes TEXT NOT NULL,
    public INTEGER NOT NULL,
    origin TEXT NOT NULL,  -- origins.place, or ''
    source TEXT NOT NULL,  -- the file's name within its origin
    list_id TEXT NOT NULL,
    given_start REAL,
    given_end REAL
);
CREATE INDEX examples_by_sign ON examples (sign);
CREATE INDEX examples_by_recording ON examples (recording, start) WHERE recording IS NOT NULL;

CREATE TABLE hand_images (
    example INTEGER PRIMARY KEY REFERENCES examples ON DELETE CASCADE,
    images BLOB NOT NULL
);

-- One way of describing an example, such as the embeddings of one encoder.
CREATE TABLE kinds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    layout BLOB NOT NULL  -- an empty .npy array with a description's type and shape
);

CREATE TABLE descriptions (
    kind INTEGER NOT NULL REFERENCES kinds,
    example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
    kept INTEGER NOT NULL,  -- 1 for data; 0 for a cache, which the Track can give again
    checksum INTEGER NOT NULL,
    value BLOB NOT NULL
);
CREATE UNIQUE INDEX descriptions_by_example ON descriptions (example, kind);
CREATE INDEX descriptions_by_kind ON descriptions (kind);
