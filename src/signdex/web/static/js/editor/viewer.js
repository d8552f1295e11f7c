// One frame of the query, with a layer for what is drawn on it.

import { fill, h, place } from "../dom.js";
import { loadFrame, paintFrame } from "../media/frames.js";
import { fetchFigure } from "../media/players.js";
import { attempt } from "../notices.js";

const HEIGHT = 900;

/** A recording without frames is shown as a figure. */
export function viewer(query) {
  const canvas = h("canvas");
  const layer = h("div.layer");
  const picture = h("div.picture", {}, canvas, layer);
  let view = [0, 0, 1, 1];
  let [wanted, loading, figure] = [null, false, null];
  const sizeOf = ([left, top, right, bottom]) => [right - left, bottom - top];

  /** Frames are loaded one at a time, and those asked for meanwhile are skipped. */
  async function catchUp() {
    loading = true;
    for (let shown = null; shown !== wanted; ) {
      const { index, box } = (shown = wanted);
      const { times } = query;
      if (query.boxes) paintFrame(canvas, await loadFrame(query, index, box, HEIGHT));
      else {
        if (!figure) fill(picture, (figure = await fetchFigure(["queries", query.id], { whole: true })).element);
        figure.show((times[index] - times[0]) / (times.at(-1) - times[0] || 1));
      }
    }
  }

  return {
    element: h("div.viewer", {}, picture),
    layer,
    /** `box` is the part of the picture to show. */
    show(index, box) {
      if (query.boxes) view = box;
      wanted = { index, box };
      const [width, height] = sizeOf(view);
      picture.style.setProperty("--aspect", width / height);
      if (!loading) attempt(() => catchUp().catch((error) => picture.isConnected && Promise.reject(error))).then(() => (loading = false));
    },
    /** Lays an element over a box of the picture. */
    cover(element, box) {
      const [[width, height], [across, down]] = [sizeOf(view), sizeOf(box)];
      return place(element, { left: (box[0] - view[0]) / width, top: (box[1] - view[1]) / height, width: across / width, height: down / height });
    },
    /** The point of the picture under a pointer. */
    pointAt({ clientX, clientY }) {
      const { left, top, width } = layer.getBoundingClientRect();
      const scale = sizeOf(view)[0] / width;
      return [view[0] + (clientX - left) * scale, view[1] + (clientY - top) * scale];
    },
  };
}
