// An agent's orders, as a game reads them: in place through a Channel, or as the objects that `step` returns.

/** @import * as api from "../index.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Node } from "./program.js" */
import { FieldcraftError } from "./binary.js";
import { ID, NUMBER, SOURCE, TARGET, isKnown, positionAt, valueAt } from "./slots.js";
import { noSuch } from "./wording.js";

const NO_ORDER = 0; // serials start at 1

/**
 * A view of the order that is running on one of an agent's channels. It holds nothing of the order itself.
 * @implements {api.Channel}
 */
export class Channel {
  started = false;
  ended = false;
  #owner;
  #index;
  #start; // the order's first slot
  #announced = NO_ORDER; // the serial of the order that the last step left running

  /**
   * @param {{ memory: Memory }} owner Its memory is replaced when the agent's brain is.
   * @param {number} index
   */
  constructor(owner, index) {
    this.#owner = owner;
    this.#index = index;
    this.#start = owner.memory.program.channels[index].order;
    this.channel = owner.memory.program.channels[index].name;
  }

  get action() {
    return this.#node?.action?.name ?? null;
  }

  get target() {
    return this.#hasTarget ? (this.#owner.memory.program.placeNames.get(this.#at(SOURCE)) ?? null) : null;
  }

  get x() {
    return this.#hasTarget ? this.#at(TARGET) : NaN;
  }

  get y() {
    return this.#hasTarget ? this.#at(TARGET + 1) : NaN;
  }

  get z() {
    return this.#hasTarget ? this.#at(TARGET + 2) : NaN;
  }

  get entity() {
    return this.#hasTarget ? this.#idAt(TARGET) : null;
  }

  get line() {
    return this.#node?.line.number ?? 0;
  }

  get serial() {
    return this.#owner.memory.channels[this.#index].serial;
  }

  /** @param {string} name */
  argument(name) {
    const { values, program } = this.#owner.memory;
    const action = this.#node?.action;
    if (!action) throw new FieldcraftError(`No order is running on the channel "${this.channel}".`);
    for (const argument of action.arguments) {
      if (argument.name === name)
        return valueAt(argument, values, this.#start + argument.offset, program.dimensions);
      if (argument.idName === name) return this.#idAt(argument.offset);
    }
    throw new FieldcraftError(
      noSuch(
        "argument",
        name,
        action.arguments.map((argument) => argument.name),
      ),
    );
  }

  /**
   * The order as an object of its own, or null.
   * @returns {api.Order | null}
   */
  order() {
    const node = this.#node;
    if (!node?.action) return null;
    const { values, program } = this.#owner.memory;
    /** @type {Record<string, api.Value>} */
    const given = {};
    for (const argument of node.action.arguments) {
      given[argument.name] = valueAt(argument, values, this.#start + argument.offset, program.dimensions);
      if (argument.idName) given[argument.idName] = this.#idAt(argument.offset);
    }
    return {
      action: node.action.name,
      target: this.target,
      position: node.action.hasTarget ? positionAt(values, this.#start + TARGET, program.dimensions) : null,
      entity: this.entity,
      arguments: given,
      channel: this.channel,
      line: node.line.number,
      serial: this.serial,
    };
  }

  /** Refuse to pass infinity on to the game. */
  checkArguments() {
    const node = this.#node;
    if (!node?.action) return;
    for (const { name, type, offset } of node.action.arguments) {
      if (type !== NUMBER || Number.isFinite(this.#at(offset))) continue;
      throw new FieldcraftError(
        `${node.line.file}:${node.line.number}: The argument "${name}" of ${node.action.name} is infinite. ` +
          "That comes from an infinite sense, the distance to a missing place or a division by zero. " +
          "Limit it in the bot, with clamp(x, low, high).",
      );
    }
  }

  /** Work out `started` and `ended`, after a step. Returns whether either holds. */
  announce() {
    const running = this.#node ? this.serial : NO_ORDER;
    const hasChanged = running !== this.#announced;
    this.started = hasChanged && running !== NO_ORDER;
    this.ended = hasChanged && this.#announced !== NO_ORDER;
    this.#announced = running;
    return hasChanged;
  }

  /** @returns {Node | null} */
  get #node() {
    return this.#owner.memory.channels[this.#index].node;
  }

  get #hasTarget() {
    return this.#node?.action?.hasTarget;
  }

  /** @param {number} offset */
  #at(offset) {
    return this.#owner.memory.values[this.#start + offset];
  }

  /** @param {number} offset Of a place. */
  #idAt(offset) {
    const id = this.#at(offset + ID);
    return isKnown(this.#owner.memory.values, this.#start + offset) && id >= 0 ? id : null;
  }
}

/**
 * The orders that are running, with what has changed since `earlier`, which is brought up to date.
 * @param {Channel[]} channels
 * @param {(api.Order | null)[]} earlier For each channel.
 */
export function listOrders(channels, earlier) {
  const orders = /** @type {api.Orders} */ (/** @type {api.Order[]} */ ([]));
  orders.started = [];
  orders.ended = [];
  orders.on = on;
  for (let index = 0; index < channels.length; index++) {
    const before = earlier[index];
    const order = (earlier[index] = channels[index].order());
    if (order) orders.push(order);
    if (order?.serial === before?.serial) continue;
    if (order) orders.started.push(order);
    if (before) orders.ended.push(before);
  }
  return orders;
}

/**
 * @this {api.Order[]}
 * @param {string} channel
 */
function on(channel) {
  return this.find((order) => order.channel === channel) ?? null;
}
