// Painting the figures that the library draws: see signdex.figure.Drawing.

import { h } from "../dom.js";

/** A Player (see players.js) for a drawing. Its background is left to the style sheet. */
export function figurePlayer(drawing) {
  const canvas = h("canvas.figure");
  const last = drawing.frames.length - 1;
  let painted = null;
  let side = 0;
  function paint(index) {
    painted = index;
    if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
    const pen = canvas.getContext("2d");
    pen.setTransform(side / drawing.size, 0, 0, side / drawing.size, 0, 0);
    pen.clearRect(0, 0, drawing.size, drawing.size);
    pen.lineCap = pen.lineJoin = "round";
    for (const shape of [...drawing.backdrop, ...drawing.frames[index]]) paintShape(pen, shape, drawing.palette);
  }
  new ResizeObserver(([{ contentRect }]) => {
    side = Math.round(Math.min(contentRect.width, contentRect.height) * devicePixelRatio);
    if (side) paint(painted ?? 0);
  }).observe(canvas);
  return {
    element: canvas,
    seconds: last / drawing.rate,
    show(phase) {
      const index = Math.round(phase * last);
      if (index !== painted) paint(index);
    },
  };
}

function paintShape(pen, [colour, width, filled, ...points], palette) {
  pen.strokeStyle = pen.fillStyle = palette[colour];
  pen.lineWidth = width;
  pen.beginPath();
  // Some browsers draw nothing for a line of no length, which here is a dot.
  pen.moveTo(points[0] + 0.01, points[1]);
  for (let at = 2; at < points.length; at += 2) pen.lineTo(points[at], points[at + 1]);
  if (filled) {
    pen.closePath();
    pen.fill();
  }
  pen.stroke();
}
