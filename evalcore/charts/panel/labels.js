// Where a mark's label covers no curve and no other label. All is in pixels from the frame's top left.
const LETTER = 7, LINE = 14, GAP = 7;

// Points a few pixels apart on a line as it is drawn, as far as it is in the frame.
function pointsAlong(corners, shape, [width, height]) {
  const path = shape === "vh" ? corners.flatMap((to, i) => (i ? [[corners[i - 1][0], to[1]], to] : [to])) : corners;
  return path.slice(1).flatMap(([x, y], i) => {
    const [fromX, fromY] = path[i], steps = Math.min(Math.ceil(Math.hypot(x - fromX, y - fromY) / 4), 500);
    return Array.from({ length: steps }, (_, step) => [fromX + (x - fromX) * step / steps, fromY + (y - fromY) * step / steps]);
  }).filter(([x, y]) => x >= 0 && x <= width && y >= 0 && y <= height);
}

// For each mark, the nearest free place. An obstacle has a weight: a label may brush a light one
// rather than go far from its mark.
function freePlaces(marks, obstacles, [width, height]) {
  const taken = marks.filter(({ at }) => at).map(({ at: [x, y] }) => ({ left: x - 5, right: x + 5, top: y - 5, bottom: y + 5 }));
  const harm = (box) => 1e6 * (box.left < 0 || box.right > width || box.top < -6 || box.bottom > height)
    + 1e3 * taken.filter((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom).length
    + obstacles.filter(([x, y]) => x > box.left - 2 && x < box.right + 2 && y > box.top - 1 && y < box.bottom + 1)
      .reduce((sum, [, , weight]) => sum + weight, 0);
  return marks.map(({ at, text }) => {
    if (!at) return null;
    let best = { harm: Infinity };
    for (let away = GAP; away < height / 2 && best.harm > (away - GAP) / 6; away += GAP) {
      for (const [up, left] of [[false, false], [false, true], [true, false], [true, true]]) {
        const length = LETTER * text.length, start = left ? at[0] - GAP - length : at[0] + GAP;
        const x = Math.min(Math.max(start, 0), width - length), y = up ? at[1] - away - LINE : at[1] + away;
        const box = { left: x, right: x + length, top: y, bottom: y + LINE }, covered = harm(box) + (away - GAP) / 6;
        if (covered < best.harm) best = { box, up, left, harm: covered };
      }
    }
    if (best.box) taken.push(best.box);
    return best.box ? best : null;
  });
}
