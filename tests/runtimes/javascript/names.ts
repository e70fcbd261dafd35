// What a TypeScript game writes, with the names that are generated from the conformance suite's vocabulary.
// tsc fails if a line that expects an error has none.

import { type Brain, Recorder, loadBrain, loadTacticalMap } from "fieldcraft";
import { fired, serve } from "fieldcraft/serve";
import { Action, Channel, type Order, Sense, type Senses } from "./suite.js";

declare const bytes: ArrayBuffer;
const brain: Brain<Senses, Order> = loadBrain(bytes);
const agent = brain.spawn({ seed: 1, tacticalMap: loadTacticalMap(bytes), recorder: new Recorder() });
const senses = { position: [0, 0], x: 1, a: true, foe: null, "self.sightings": new Map([[7, [1, 2]]]) };

for (const order of agent.step(0.1, { ...senses, light: "dim", body: ["standing", "wet"], "foe.id": 7 })) {
  if (order.action === Action.Fire) order.arguments["at.id"] satisfies number | null;
  if (order.action === Action.Shout) order.arguments.word satisfies "halt" | "help";
  // @ts-expect-error Only Move has a speed.
  order.arguments.speed;
  agent.done(order, true);
}
agent.set(brain.handle(Sense.foeArmour), 2);
agent.set(brain.handle(Sense.position), new Float64Array(2));
agent.done(agent.channel(Channel.weapon));
agent.restore(JSON.parse(JSON.stringify(agent.state())));
serve(({ teams }) => ({ scores: teams.map(() => 0), fired: [fired([agent, teams[0].brain.spawn()])] }));

// @ts-expect-error
agent.step(0.1, { helth: 1 });
// @ts-expect-error
agent.step(0.1, { light: "drak" });
// @ts-expect-error
agent.set(brain.handle(Sense.health), true);
// @ts-expect-error
brain.handle("helth");
// @ts-expect-error
agent.channel("wepon");

// Without the names, any sense and action will do.
loadBrain(bytes).spawn().step(0.1, senses).on("movement")?.position satisfies number[] | null | undefined;
