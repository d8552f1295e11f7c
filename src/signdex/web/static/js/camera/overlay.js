// The tracked hands, drawn over the preview.

const BONES = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]];

export function drawHands(canvas, { hands, picture: [width, height] }) {
  Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  pen.lineCap = pen.lineJoin = "round";
  hands.forEach((hand, side) => {
    if (!hand) return;
    const path = new Path2D();
    const [left, top, right, bottom] = hand.box;
    if (!hand.joints) path.rect(left, top, right - left, bottom - top);
    for (const bone of hand.joints ? BONES : []) {
      bone.forEach((joint, along) => path[along ? "lineTo" : "moveTo"](...hand.joints[joint].slice(0, 2)));
    }
    for (const [lineWidth, strokeStyle] of [[7, "#0008"], [3.5, style.getPropertyValue(`--hand-${side}`)]]) {
      Object.assign(pen, { lineWidth, strokeStyle }).stroke(path);
    }
  });
}
