// An OBJ of a lumpy ball with 2 * rings * (rings - 1) triangles, `offset` from the origin.
export function rock(rings, offset = 0) {
  const lines = [];
  for (let ring = 0; ring <= rings; ring++) {
    for (let step = 0; step < rings; step++) {
      const [down, round] = [(Math.PI * ring) / rings, (2 * Math.PI * step) / rings];
      const radius = 1 + 0.12 * Math.sin(5 * down) * Math.sin(3 * round + down);
      const point = [Math.sin(down) * Math.cos(round), Math.cos(down), Math.sin(down) * Math.sin(round)];
      lines.push(`v ${point.map((value) => (offset + radius * value).toFixed(5)).join(" ")}`);
    }
  }
  const at = (ring, step) => ring * rings + (step % rings) + 1;
  for (let ring = 0; ring < rings; ring++) {
    for (let step = 0; step < rings; step++) {
      if (ring > 0) lines.push(`f ${at(ring, step)} ${at(ring, step + 1)} ${at(ring + 1, step)}`);
      if (ring < rings - 1) lines.push(`f ${at(ring, step + 1)} ${at(ring + 1, step + 1)} ${at(ring + 1, step)}`);
    }
  }
  return `${lines.join("\n")}\n`;
}
