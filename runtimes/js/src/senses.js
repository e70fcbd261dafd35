// What a game tells an agent: checking it, keeping it between steps, and writing it into the agent's values.

/** @import { Entities } from "../index.js" */
/** @import { Input, Program } from "./program.js" */
import { FieldcraftError } from "./binary.js";
import { ENTITY, FACT, FIRST_SENSE, ID, LABEL, NONE, NUMBER, PLACE_SIZE, POINT, SELF } from "./slots.js";
import { copy, isIn, isKnown, isPlace, valueAt } from "./slots.js";
import { nearest, shown } from "./wording.js";

// Types of sense, beside those of values.
const IDENTITY = 5;
const POSITION = 6; // a point that cannot be null
const HEADING = 7;
const SIGHTINGS = 8;

const UNSET = NaN;
const ID_LIMIT = 2 ** 53;

/**
 * One key of the senses.
 * @typedef {object} Sense
 * @property {string} key
 * @property {number} type
 * @property {number} slot Where it is kept, which but for the heading is also its slot in an agent's values.
 * @property {Input[]} groups Its groups of labels.
 * @property {number} entity For a field or an id, the slot of its entity. Otherwise NONE.
 * @property {boolean} isUsed
 * @property {boolean} isOptional
 */

/** The senses of one brain, which all its agents share. */
export class SenseTable {
  /** @param {Program} program */
  constructor(program) {
    const { inputs, needsPosition, tactics, variables, messages, ranks } = program;
    /** The variables that hold an entity. */
    this.tracked = variables.filter(({ type }) => type === ENTITY);
    const hasPlaces = inputs.some(({ type, isUsed }) => isUsed && isPlace(type));
    const isPlaced = needsPosition || hasPlaces || this.tracked.length + messages.length + ranks.length > 0;

    /** @type {Map<string, Sense>} */
    const byKey = new Map();
    /**
     * @type {(
     *   key: string, type: number, slot: number, isUsed?: boolean, isOptional?: boolean, entity?: number
     * ) => Sense}
     */
    const add = (key, type, slot, isUsed = false, isOptional = false, entity = NONE) => {
      const sense = byKey.get(key) ?? { key, type, slot, groups: [], entity, isUsed, isOptional };
      sense.isUsed ||= isUsed;
      byKey.set(key, sense);
      return sense;
    };
    add("position", POSITION, SELF, isPlaced, !needsPosition);
    add("id", IDENTITY, SELF + ID, isPlaced, true);
    add("self.heading", HEADING, program.firstOrder, tactics?.needsHeading);
    add("self.sightings", SIGHTINGS, program.firstOrder + ID, tactics?.needsSightings);
    for (const input of inputs) {
      const { key, type, slot, isUsed } = input;
      const sense = add(key, type, slot, isUsed, false, inputs[input.entity]?.slot);
      if (type === LABEL) sense.groups.push(input);
      if (type === ENTITY) add(`${key}.id`, IDENTITY, slot + ID, isUsed, true, slot);
    }
    /** A handle is an index into this. An entity comes before its id and its fields. */
    this.all = [...byKey.values()];
    const used = this.all.filter((sense) => sense.isUsed);
    /** @param {Sense} sense */
    const isPlain = ({ type, entity }) => (type === NUMBER || type === FACT) && entity === NONE;
    /**
     * The numbers and facts that are used, apart from fields. Most senses are, so they have loops of their
     * own.
     */
    this.plain = used.filter(isPlain);
    /** The rest of those that are used. */
    this.others = used.filter((sense) => !isPlain(sense));
    this.dimensions = program.dimensions;
    /** The slot at which the heading is kept. */
    this.heading = program.firstOrder;
    /** It is the same for brains whose senses and channels can stand in for each other. */
    this.layout = JSON.stringify([
      program.dimensions,
      program.channels,
      program.orderSize,
      inputs.map(({ key, type, labels, slot }) => [key, type, labels, slot]),
    ]);
  }
}

/** One agent's senses, as the game last gave them. */
export class Senses {
  /** @type {Entities | null} */
  sightings = null;

  /** @param {SenseTable} table */
  constructor(table) {
    this.table = table;
    /** Laid out as in an agent's values. What the game has not given is NaN. */
    this.given = new Float64Array(table.heading + PLACE_SIZE).fill(UNSET);
  }

  /**
   * Take the senses that the brain uses from an object, and ignore any others.
   * @param {any} object
   */
  read(object) {
    if (typeof object !== "object" || object === null || object instanceof Map) {
      throw new FieldcraftError(`Give the senses as a plain object, not ${shown(object)}.`);
    }
    const { plain, others } = this.table;
    for (let index = 0; index < plain.length; index++) {
      const value = object[plain[index].key];
      if (value === undefined) throw this.#missing(plain[index], object);
      this.set(plain[index], value);
    }
    if (others.length > 0) this.#readOthers(object);
  }

  /** @param {any} object */
  #readOthers(object) {
    for (const sense of this.table.others) {
      if (this.#lacksEntity(sense)) continue;
      const value = object[sense.key];
      if (value === undefined) {
        if (!sense.isOptional) throw this.#missing(sense, object);
        if (sense.type === IDENTITY) this.given[sense.slot] = UNSET;
      } else {
        if (sense.type === LABEL) for (const { slot } of sense.groups) this.given[slot] = UNSET;
        this.set(sense, value);
      }
    }
  }

  /** @type {(sense: Sense, value: any) => void} */
  set(sense, value) {
    if (sense.type === NUMBER && typeof value === "number" && !Number.isNaN(value))
      this.given[sense.slot] = value;
    else if (sense.type === FACT && typeof value === "boolean") this.given[sense.slot] = value ? 1 : 0;
    else if (!this.#setOther(sense, value)) {
      throw new FieldcraftError(
        `The sense "${sense.key}" must be ${this.#wanted(sense)}, not ${shown(value)}.`,
      );
    }
  }

  /**
   * Returns whether the value suits the sense.
   * @type {(sense: Sense, value: any) => boolean}
   */
  #setOther({ type, slot, groups }, value) {
    const { given } = this;
    const { dimensions } = this.table;
    switch (type) {
      case NUMBER:
        return false;
      case FACT:
      case IDENTITY:
        if (!isIn(value, 0, type === FACT ? 2 : ID_LIMIT)) return false;
        given[slot] = value;
        return true;
      case LABEL:
        return typeof value === "string"
          ? setLabel(given, groups, value) !== NONE
          : setLabels(given, groups, value);
      case SIGHTINGS:
        if (value !== null && !areEntities(value, dimensions)) return false;
        this.sightings = value;
        given[slot] = 0;
        return true;
    }
    const isFlat = type === HEADING && isPosition(value, 2);
    if (!(value === null ? isPlace(type) : isFlat || isPosition(value, dimensions))) return false;
    writePosition(given, slot, value);
    return true;
  }

  /**
   * A sense's value in the form that `set` takes. Undefined if it has not been given, or its entity is
   * missing.
   * @param {Sense} sense
   */
  get(sense) {
    const { type, slot, groups } = sense;
    const { given } = this;
    const { dimensions } = this.table;
    if (this.#lacksEntity(sense)) return undefined;
    if (type === LABEL) {
      const labels = groups.flatMap((group) => group.labels[given[group.slot]] ?? []);
      return groups.length > 1 ? labels : labels[0];
    }
    if (Number.isNaN(given[slot])) return type === IDENTITY ? null : undefined;
    if (type === SIGHTINGS) return this.sightings ?? new Map();
    if (type === POSITION || type === HEADING) return [...given.subarray(slot, slot + dimensions)];
    return valueAt({ type, labels: [] }, given, slot, dimensions);
  }

  /**
   * Write the senses into an agent's values, and move each entity that it remembers to where the game says.
   * @type {(values: Float64Array, entities: Entities | null | undefined) => void}
   */
  write(values, entities) {
    const { plain, others, tracked } = this.table;
    for (let index = 0; index < plain.length; index++) {
      const { slot } = plain[index];
      if (Number.isNaN(this.given[slot])) throw this.#missing(plain[index]);
      values[slot] = this.given[slot];
    }
    if (others.length > 0) this.#writeOthers(values);
    if (entities != null && !(entities instanceof Map)) throw this.#wrongEntities(entities);
    for (let index = 0; index < tracked.length; index++) {
      const { slot } = tracked[index];
      const position = entities?.get(Math.trunc(values[slot + ID])) ?? null;
      if (position !== null && !isPosition(position, this.table.dimensions))
        throw this.#wrongEntities(position);
      writePosition(values, slot, position);
    }
  }

  /** @param {Float64Array} values */
  #writeOthers(values) {
    const { given } = this;
    for (const sense of this.table.others) {
      const { type, slot } = sense;
      if (this.#lacksEntity(sense)) {
        if (type !== IDENTITY) values[slot] = 0;
        for (const group of sense.groups) values[group.slot] = 0;
      } else if (type === LABEL) {
        for (const group of sense.groups) {
          if (!group.isUsed) continue;
          if (Number.isNaN(given[group.slot])) throw this.#missing(sense);
          values[group.slot] = given[group.slot];
        }
      } else if (Number.isNaN(given[slot])) {
        if (!sense.isOptional) throw this.#missing(sense);
        // An entity that is given no id gets a negative one, so that a variable can still follow it.
        if (sense.entity !== NONE) values[slot] = NONE - 1 - (sense.entity - FIRST_SENSE) / PLACE_SIZE;
      } else if (type === POSITION || ((type === POINT || type === ENTITY) && isKnown(given, slot))) {
        copy(given, slot, values, slot, ID);
      } else if (type < HEADING) {
        values[slot] = given[slot];
      }
    }
  }

  /** @param {Sense} sense */
  #lacksEntity({ entity }) {
    return entity !== NONE && this.given[entity] === Infinity;
  }

  /** @param {Sense} sense */
  #wanted({ type, groups }) {
    const position = this.table.dimensions === 2 ? "[x, y]" : "[x, y, z]";
    switch (type) {
      case NUMBER:
        return "a number";
      case FACT:
        return "true or false";
      case LABEL:
        return groups.map(({ labels }) => `a label from ${labels.join(", ")}`).join(", in an array with ");
      case IDENTITY:
        return "a whole number, 0 or more";
      case POSITION:
        return position;
      case HEADING:
        return "the direction in which the agent faces, as [x, y]";
      case SIGHTINGS:
        return `a Map from the id of each enemy in view to its ${position}`;
    }
    return `${position}, or null if missing`;
  }

  /** @param {Sense} sense */
  #missing(sense, object = {}) {
    const strays = Object.keys(object).filter((key) => !this.table.all.some((each) => each.key === key));
    const stray = nearest(sense.key, strays);
    const hint = stray ? ` Is "${stray}" misspelt?` : "";
    return new FieldcraftError(`The bot needs the sense "${sense.key}": ${this.#wanted(sense)}.${hint}`);
  }

  /** @param {unknown} value */
  #wrongEntities(value) {
    return new FieldcraftError(`The entities must be a Map from ids to positions. This has ${shown(value)}.`);
  }
}

/** @type {(value: any, dimensions: number) => value is ArrayLike<number>} */
function isPosition(value, dimensions) {
  if (value?.length !== dimensions) return false;
  for (let axis = 0; axis < dimensions; axis++) if (typeof value[axis] !== "number") return false;
  return true;
}

/** @type {(value: unknown, dimensions: number) => boolean} */
function areEntities(value, dimensions) {
  if (!(value instanceof Map)) return false;
  for (const [id, position] of value) {
    if (!isIn(id, 0, ID_LIMIT) || (position !== null && !isPosition(position, dimensions))) return false;
  }
  return true;
}

/**
 * A position that is null, or not finite, is missing.
 * @type {(values: Float64Array, slot: number, position: ArrayLike<number> | null) => void}
 */
function writePosition(values, slot, position) {
  if (position === null) {
    values[slot] = Infinity;
    return;
  }
  values[slot + 2] = 0;
  for (let axis = 0; axis < position.length; axis++) values[slot + axis] = position[axis];
  if (Number.isFinite(values[slot] + values[slot + 1] + values[slot + 2])) return;
  values.fill(0, slot, slot + ID);
  values[slot] = Infinity;
}

/**
 * Give a label to the group that has it, and return the index of that group, or NONE.
 * @type {(given: Float64Array, groups: Input[], label: string) => number}
 */
function setLabel(given, groups, label) {
  for (let group = 0; group < groups.length; group++) {
    const index = groups[group].labels.indexOf(label);
    if (index === NONE) continue;
    given[groups[group].slot] = index;
    return group;
  }
  return NONE;
}

/**
 * Returns whether `labels` is an array of labels, each from another group.
 * @type {(given: Float64Array, groups: Input[], labels: unknown) => boolean}
 */
function setLabels(given, groups, labels) {
  if (!Array.isArray(labels)) return false;
  for (let index = 0; index < labels.length; index++) {
    const group = setLabel(given, groups, labels[index]);
    if (group === NONE) return false;
    for (let earlier = 0; earlier < index; earlier++)
      if (groups[group].labels.includes(labels[earlier])) return false;
  }
  return true;
}
