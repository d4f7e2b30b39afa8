// What chain_json.cpp sends.
import { get } from "./api.js";

/**
 * @typedef {object} Entry A mesh in the list.
 * @property {string} id
 * @property {string} path
 * @property {"" | "newer" | "only"} hub Whether a sync would change it or its levels, or bring it.
 */

/**
 * @typedef {object} Listing
 * @property {Entry[]} meshes
 * @property {string} revision Changes with any file of the project.
 * @property {string[]} brokenActions
 */

/**
 * @typedef {object} Level
 * @property {number} number
 * @property {"unsaved" | "current" | "outdated" | "persons" | "unreadable"} standing
 * @property {string} file
 * @property {string} error
 * @property {number} triangles
 * @property {number} looks
 * @property {number} surface
 * @property {{yaw: number, pitch: number}} worst
 * @property {{number: number, name: string} | null} pose The one in which it is worst.
 */

/**
 * @typedef {object} Chain
 * @property {Level[]} levels Never empty.
 * @property {number} looks
 * @property {number} surface
 * @property {number} cap
 * @property {boolean} capPerPart
 * @property {boolean} outdated
 * @property {boolean} sourceFits
 * @property {boolean} lod0Fits
 * @property {string} size
 * @property {string[]} warnings
 * @property {string[]} repairs What was done to lod0.
 */

/**
 * @typedef {object} Mesh
 * @property {string} stamp Changes with any file that it was made from.
 * @property {{name: string, file: string} | null} action
 * @property {string} error
 * @property {number} triangles
 * @property {string[]} notes
 * @property {Chain | null} chain Null for a broken mesh.
 */

/** @typedef {{looks: number, cap: number}} Tuning */

/**
 * A failed request gives a broken mesh.
 * @param {{mesh: string, viewer?: 1}} query
 * @returns {Promise<Mesh>}
 */
export function getMesh(query) {
  const broken = { stamp: "", action: null, triangles: 0, notes: [], chain: null };
  return get("api/chains/mesh", query).catch((error) => ({ ...broken, error: error.message }));
}

/** @param {Chain} chain */
export const readableLevels = ({ levels }) => levels.filter(({ standing }) => standing !== "unreadable");
