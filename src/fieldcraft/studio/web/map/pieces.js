// The game's pieces, such as bases and the flag, and the edits that move them.

/** @import { XY } from "../types.js" */
/** @import { Marker, MarkerPlacement } from "./types.js" */
import { FLIPS, imageOf } from "./mirror.js";

/**
 * The edit that drags one piece to a point. With a mirror, one of a pair takes the other to its image, and a
 * piece that is the only one of its kind stays on the mirror.
 * @param {Marker[]} markers
 * @param {number} index Of the dragged piece.
 * @param {XY} point
 * @param {string} mirror
 * @param {number[]} bounds
 * @returns {MarkerPlacement}
 */
export function dragPiece(markers, index, point, mirror, bounds) {
  const image = imageOf(point, mirror, bounds);
  const alike = [...markers.keys()].filter(
    (other) => other !== index && markers[other].word === markers[index].word,
  );
  const places = new Map([[index, point]]);
  if (FLIPS[mirror] && alike.length === 1) places.set(alike[0], image);
  if (alike.length === 0) places.set(index, [(point[0] + image[0]) / 2, (point[1] + image[1]) / 2]);
  return placement(markers, places);
}

/**
 * The edit that moves some pieces, and fixes the others where they are.
 * @param {Marker[]} markers
 * @param {Map<number, XY>} places By the index of the piece.
 * @returns {MarkerPlacement}
 */
export function placement(markers, places) {
  return {
    kind: "place",
    pieces: markers.map(({ word, x, y }, index) => [word, places.get(index) ?? [x, y]]),
    moved: [...places.keys()],
  };
}

/** The pieces as they stand after an edit. @type {(markers: Marker[], edit: MarkerPlacement) => Marker[]} */
export function afterPlacement(markers, { pieces, moved = [...pieces.keys()] }) {
  return markers.map((marker, index) => {
    if (!moved.includes(index) || pieces[index]?.[0] !== marker.word) return marker;
    const [x, y] = pieces[index][1];
    return { ...marker, x, y, playedAt: null };
  });
}

/** Such as "base 0, base 1 and the flag". */
export function listPieces(/** @type {Marker[]} */ markers) {
  const names = markers.map(({ word, team }) => (team === null ? `the ${word}` : `${word} ${team}`));
  return new Intl.ListFormat("en-GB").format(names);
}
