// An agent's orders, as a game reads them: in place through a Channel, or as the objects that `step` returns.

/** @import * as api from "../index.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Action, Node } from "./program.js" */
import { FieldcraftError } from "./binary.js";
import { ID, NUMBER, SOURCE, TARGET, copy, isKnown, positionAt, valueAt } from "./slots.js";
import { noSuch } from "./wording.js";

const NO_ORDER = 0; // serials start at 1

/**
 * A view of the order that is running on one of an agent's channels.
 * @implements {api.Channel}
 */
export class Channel {
  started = false;
  ended = false;
  #owner;
  #index;
  #start; // the order's first slot
  #announced = NO_ORDER; // the serial of the order that the last step left running
  /** @type {api.Order | null} What `order` last made. */
  #latest = null;
  #written; // the values from which it did

  /**
   * @param {{ memory: Memory }} owner Its memory is replaced when the agent's brain is.
   * @param {number} index
   */
  constructor(owner, index) {
    this.#owner = owner;
    this.#index = index;
    this.#start = owner.memory.program.channels[index].order;
    this.#written = new Float64Array(owner.memory.program.orderSize);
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
   * The order as an object that later steps do not change, or null. It is made again only when it differs.
   * @returns {api.Order | null}
   */
  order() {
    const node = this.#node;
    if (!node?.action) return null;
    const size = node.action.hasTarget || node.action.arguments.length > 0 ? this.#written.length : 0;
    let isSame = this.#latest?.serial === this.serial;
    for (let offset = 0; isSame && offset < size; offset++)
      isSame = this.#written[offset] === this.#at(offset);
    if (!isSame) {
      copy(this.#owner.memory.values, this.#start, this.#written, 0, size);
      this.#latest = this.#read(node.action, node.line.number);
    }
    return this.#latest;
  }

  /** @type {(action: Action, line: number) => api.Order} */
  #read(action, line) {
    const { values, program } = this.#owner.memory;
    /** @type {Record<string, api.Value>} */
    const given = {};
    for (const argument of action.arguments) {
      given[argument.name] = valueAt(argument, values, this.#start + argument.offset, program.dimensions);
      if (argument.idName) given[argument.idName] = this.#idAt(argument.offset);
    }
    return {
      action: action.name,
      target: this.target,
      position: action.hasTarget ? positionAt(values, this.#start + TARGET, program.dimensions) : null,
      entity: this.entity,
      arguments: given,
      channel: this.channel,
      line,
      serial: this.serial,
    };
  }

  /** Refuse to pass infinity on to the game. */
  checkArguments() {
    const node = this.#node;
    for (let index = 0; node?.action && index < node.action.arguments.length; index++) {
      const { name, type, offset } = node.action.arguments[index];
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
 * The orders that are running, with what has started and ended since `earlier`. If nothing at all has
 * changed, it is that same list.
 * @type {(channels: Channel[], earlier: api.Orders) => api.Orders}
 */
export function listOrders(channels, earlier) {
  let isSame = earlier.started.length + earlier.ended.length === 0;
  let count = 0;
  for (let index = 0; isSame && index < channels.length; index++) {
    const order = channels[index].order();
    if (order) isSame = order === earlier[count++];
  }
  if (isSame && count === earlier.length) return earlier;

  /** @type {api.Order[]} */
  const running = [];
  for (const channel of channels) {
    const order = channel.order();
    if (order) running.push(order);
  }
  return newOrders(running, without(running, earlier), without(earlier, running));
}

/** @type {(orders: readonly api.Order[], others: readonly api.Order[]) => api.Order[]} */
const without = (orders, others) =>
  orders.filter(
    ({ channel, serial }) => !others.some((other) => other.serial === serial && other.channel === channel),
  );

/** @type {(running: api.Order[], started: api.Order[], ended: api.Order[]) => api.Orders} */
export function newOrders(running, started, ended) {
  const orders = /** @type {any} */ (running);
  orders.started = started;
  orders.ended = ended;
  orders.on = on;
  return orders;
}

/**
 * @this {api.Order[]}
 * @param {string} channel
 */
function on(channel) {
  return this.find((order) => order.channel === channel) ?? null;
}
