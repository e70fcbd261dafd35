// Making and saving maps' files, with the dialogs that ask for a name.

/** @import { StudioState } from "../state.js" */
import { element } from "../../../web/dom.js";
import { post, userMessage } from "../api.js";
import { askFileName, isDialogOpen, paragraph } from "../dialogs.js";

const SUFFIX = ".geojson";
const SIDE_LIMITS = { min: "16", max: "512" }; // cells, as in studio/maps/messages.py

/** Ask for the size and name of a blank map, and choose that map once it is written. */
export function newMap(/** @type {StudioState} */ state) {
  const [width, height] = ["80", "50"].map((value) =>
    element("input", { type: "number", value, required: true, ...SIDE_LIMITS }),
  );
  const body = [
    paragraph("It is open floor with a wall round it. Its size is in cells."),
    element("label", {}, "Width", width),
    element("label", {}, "Height", height),
  ];
  const question = { title: "New map", body, basedOn: "my-map", suffix: SUFFIX, taken: state.files.maps };
  askFileName(question, async (name) => {
    state.maps.checkUnused(name);
    await post("map/new", { name, width: width.valueAsNumber, height: height.valueAsNumber });
    await state.maps.refresh(name);
    await choose(state, name);
  });
}

/** Save a map in place if that loses nothing. Otherwise say why not, and ask for a name. */
export async function saveMap(/** @type {StudioState} */ state, /** @type {string} */ name) {
  if (isDialogOpen()) return;
  const { maps } = state;
  /** @param {string} why */
  const askInstead = (why) => askName(state, name, `${name} was not saved`, why);
  try {
    await maps.refresh(name);
    const stamp = maps.status(name)?.stamp;
    if (maps.conflict(name) === "gone") {
      askInstead("Its file is gone or cannot be read. Save the map as you see it here.");
    } else if (!stamp) {
      const why = `It is saved as GeoJSON, which every command reads, and ${name} stays as it is.`;
      askName(state, name, "Save your own map", why);
    } else if (maps.conflict(name)) {
      askInstead("It has changed on disk. Save the map as you see it here, under another name.");
    } else if (maps.isUnsaved(name)) {
      await maps.save(name, name, stamp);
      state.choose({});
    }
  } catch (error) {
    askInstead(`${userMessage(error).replace(`${name}: `, "")} Save your edits under another name.`);
  }
}

export function saveMapAs(/** @type {StudioState} */ state, /** @type {string} */ name) {
  askName(state, name, "Save as", `The new file takes your edits, and ${name} stays as it is.`);
}

/** @type {(state: StudioState, name: string, title: string, why: string) => void} */
function askName(state, name, title, why) {
  const basedOn = /\.\w+$/.test(name) ? name : `my-${name}`; // only a file's name has a suffix
  const question = { title, body: [paragraph(why)], basedOn, suffix: SUFFIX, taken: state.files.maps };
  askFileName(question, async (target) => {
    await state.maps.save(name, target, null);
    await choose(state, target);
  });
}

async function choose(/** @type {StudioState} */ state, /** @type {string} */ name) {
  state.choose({ map: name });
  await state.refresh(); // which lists the new file
}
