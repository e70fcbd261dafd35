/** Saving a map: in place if Fieldcraft wrote its file and nothing has since, and otherwise as a new file. */

import { reasonFor } from "../api.js";
import { isAsking, paragraph, proposeFile } from "../dialogs.js";

/**
 * @param {import("../session.js").Session} session
 * @param {string} name
 */
export async function saveMap(session, name) {
  if (isAsking()) return;

  /** @param {string} target */
  async function write(target) {
    await session.maps.save(name, target);
    await session.refresh();
    session.choose({ map: target });
  }

  const question = { like: name, suffix: ".geojson", taken: session.files.maps };
  if (session.maps.get(name).stamp === null) {
    const why = `It is saved as GeoJSON, which every command reads, and ${name} stays as it is.`;
    const like = session.files.maps.includes(name) ? name : `my-${name}`;
    return proposeFile({ ...question, like, title: "Save your own map", body: [paragraph(why)] }, write);
  }
  try {
    if (session.maps.isUnsaved(name)) await write(name);
  } catch (error) {
    const why = `${reasonFor(error)} Save your edits, made on what it holds now, under another name.`;
    proposeFile({ ...question, title: `${name} was not saved`, body: [paragraph(why)] }, write);
  }
}
