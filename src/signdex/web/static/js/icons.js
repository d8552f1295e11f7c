// Line icons on a 24-unit square.

const PATHS = {
  adjust: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4v6M9 14v6",
  alert: "M12 8v5m0 3.5v.01M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18",
  camera: "M5 6h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2m11 4.5L21 8v8l-5-2.5",
  cameraOff: "M10 6h4a2 2 0 0 1 2 2v2.5L21 8v8M16 16a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2M3 3l18 18",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
  file: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
  filter: "M4 7h16M7 12h10m-7 5h4",
  join: "M3 12h6M6 9l3 3-3 3m15-3h-6m3-3-3 3 3 3M12 5v14",
  link: "M14 5h5v5m0-5-8 8m6 1v4a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1V8a1 1 0 0 1 1-1h4",
  mirror: "M12 3v18M8 7l-5 10h5zm8 0 5 10h-5z",
  next: "m9 6 6 6-6 6",
  pause: "M9 6v12m6-12v12",
  play: "M8 5.5v13L18.5 12z",
  plus: "M12 5v14M5 12h14",
  previous: "m15 6-6 6 6 6",
  record: "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12",
  remove: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  rename: "m4 20 1-4L16 5l3 3L8 19z",
  save: "M7 4h10v16l-5-4-5 4z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m9 16-4-4",
  split: "M8.5 15 18 4m-2.5 11L6 4m.5 10.5a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5m11 0a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5",
  stop: "M7 7h10v10H7z",
  swap: "M4 8h15l-4-4m5 12H5l4 4",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  zoomIn: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m9 16-4-4M8 11h6m-3-3v6",
  zoomOut: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14m9 16-4-4M8 11h6",
};
const SVG = "http://www.w3.org/2000/svg";

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon", `icon-${name}`);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
