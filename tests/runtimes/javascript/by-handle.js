// A runner for the conformance suite that sets senses by handle, and reads orders through channels.
//
//     node by-handle.js TRANSCRIPT.jsonl

/** @import { Agent, Order } from "fieldcraft" */
import assert from "node:assert";
import { Runner } from "../../../runtimes/conformance/runner.js";

const CHANNELS = ["movement", "weapon", "voice"];

class ByHandle extends Runner {
  /** @type {Runner["step"]} */
  step(agent, dt, _senses, entities, changed) {
    for (const [name, value] of Object.entries(changed)) agent.set(this.brain.handle(name), value);
    const hasChanged = agent.think(dt, entities);
    const channels = CHANNELS.map((name) => agent.channel(name));
    const orders = channels.flatMap((channel) => channel.order() ?? []);
    for (const order of orders) assert.deepStrictEqual(readInPlace(agent, order), order);
    const [started, ended] = [channels.filter((each) => each.started), channels.filter((each) => each.ended)];
    assert.equal(hasChanged, started.length + ended.length > 0);
    const on = (/** @type {string} */ name) =>
      orders.some((order) => order.channel === name) ? agent.channel(name) : null;
    return /** @type {any} */ (Object.assign(orders, { started, ended, on }));
  }
}

/** @type {(agent: Agent, order: Order) => object} */
function readInPlace(agent, order) {
  const view = agent.channel(order.channel);
  const { action, target, entity, channel, line, serial, x, y, z } = view;
  const position = Number.isNaN(x) ? null : [x, y, z].slice(0, order.position?.length);
  const given = Object.fromEntries(Object.keys(order.arguments).map((name) => [name, view.argument(name)]));
  return { action, target, position, entity, arguments: given, channel, line, serial };
}

ByHandle.run(process.argv[2]);
