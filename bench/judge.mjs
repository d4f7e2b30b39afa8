// A second opinion on levels that shares no code, view or light with the chain's own measures.
// Usage: node judge.mjs SOURCE.obj LEVEL.obj...   Prints a JSON list of each level's SSIM at its worst view.
import { readFileSync } from "node:fs";

const SIDE = 128;
const VIEWS = 24;
const WINDOW = 8;

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / (Math.sqrt(dot(a, a)) || 1));

function readObj(file) {
  const points = [], faces = [];
  for (const [, keyword, rest] of readFileSync(file, "latin1").matchAll(/^([vf])[ \t]+(.*)/gm)) {
    const numbers = rest.trim().split(/\s+/).map(parseFloat);
    if (keyword === "v") {
      points.push(numbers.slice(0, 3));
    } else {
      const [hub, ...rim] = numbers.map((number) => (number > 0 ? number - 1 : points.length + number));
      rim.slice(1).forEach((corner, before) => faces.push([hub, rim[before], corner]));
    }
  }
  const normals = faces.map(([a, b, c]) => unit(cross(minus(points[b], points[a]), minus(points[c], points[a]))));
  return { points, faces, normals };
}

// Spread over the whole sphere on a golden-angle spiral, each with a lamp above its left shoulder.
function camerasAround({ points }) {
  const extreme = (pick, axis) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
  const centre = [0, 1, 2].map((axis) => (extreme(Math.min, axis) + extreme(Math.max, axis)) / 2);
  const radius = points.reduce((most, point) => Math.max(most, Math.hypot(...minus(point, centre))), 0);
  return Array.from({ length: VIEWS }, (_, view) => {
    const height = 1 - (2 * view + 1) / VIEWS, ring = Math.sqrt(1 - height * height);
    const turn = 0.4 + view * Math.PI * (3 - Math.sqrt(5));
    const eye = [ring * Math.sin(turn), height, ring * Math.cos(turn)];
    const right = unit(cross([0, 1, 0], eye)), up = cross(eye, right);
    const lamp = unit(eye.map((along, axis) => along + 0.6 * up[axis] - 0.45 * right[axis]));
    return { centre, zoom: (0.48 * SIDE) / radius, right, up, eye, lamp };
  });
}

// Flat Lambert shading of whichever side faces the eye.
function photograph({ points, faces, normals }, { centre, zoom, right, up, eye, lamp }) {
  const [xs, ys, zs] = [right, up, eye].map((axis) => {
    const placed = new Float64Array(points.length), middle = dot(centre, axis);
    points.forEach((point, index) => (placed[index] = (dot(point, axis) - middle) * zoom + (SIDE - 1) / 2));
    return placed;
  });
  const picture = new Float64Array(SIDE * SIDE), nearest = new Float64Array(SIDE * SIDE).fill(-Infinity);
  const span = (from, to, x, y) => (xs[to] - xs[from]) * (y - ys[from]) - (ys[to] - ys[from]) * (x - xs[from]);
  const first = (along, a, b, c) => Math.max(Math.ceil(Math.min(along[a], along[b], along[c])), 0);
  const last = (along, a, b, c) => Math.min(Math.floor(Math.max(along[a], along[b], along[c])), SIDE - 1);
  faces.forEach(([a, b, c], face) => {
    const whole = span(a, b, xs[c], ys[c]);
    const light = 0.2 + 0.8 * Math.max(0, Math.sign(whole) * dot(normals[face], lamp));
    for (let y = first(ys, a, b, c), top = last(ys, a, b, c); y <= top; ++y) {
      for (let x = first(xs, a, b, c), end = last(xs, a, b, c); x <= end; ++x) {
        const ofA = span(b, c, x, y) / whole, ofB = span(c, a, x, y) / whole, ofC = span(a, b, x, y) / whole;
        const depth = ofA * zs[a] + ofB * zs[b] + ofC * zs[c], pixel = y * SIDE + x;
        if (Math.min(ofA, ofB, ofC) >= 0 && depth > nearest[pixel]) {
          nearest[pixel] = depth;
          picture[pixel] = light;
        }
      }
    }
  });
  return picture;
}

// Wang et al., "Image quality assessment: from error visibility to structural similarity" (2004), equation 13.
function windowSsim(one, other, corner) {
  let a = 0, b = 0, squares = 0, products = 0;
  const count = WINDOW * WINDOW;
  for (let step = 0; step < count; ++step) {
    const pixel = corner + Math.trunc(step / WINDOW) * SIDE + (step % WINDOW);
    a += one[pixel];
    b += other[pixel];
    squares += one[pixel] * one[pixel] + other[pixel] * other[pixel];
    products += one[pixel] * other[pixel];
  }
  const luminance = ((2 * a * b) / count ** 2 + 1e-4) / ((a * a + b * b) / count ** 2 + 1e-4);
  const variances = (squares - (a * a + b * b) / count) / (count - 1);
  const covariance = (products - (a * b) / count) / (count - 1);
  return (luminance * (2 * covariance + 9e-4)) / (variances + 9e-4);
}

function ssim(one, other) {
  const starts = Array.from({ length: (2 * SIDE) / WINDOW - 1 }, (_, index) => (index * WINDOW) / 2);
  let total = 0;
  for (const row of starts) for (const column of starts) total += windowSsim(one, other, row * SIDE + column);
  return total / starts.length ** 2;
}

const [source, ...levels] = process.argv.slice(2).map(readObj);
const shots = camerasAround(source).map((camera) => ({ camera, original: photograph(source, camera) }));
const worst = (level) => Math.min(...shots.map(({ camera, original }) => ssim(original, photograph(level, camera))));
console.log(JSON.stringify(levels.map(worst)));
