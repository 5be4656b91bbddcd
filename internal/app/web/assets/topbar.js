// The lab's summary, its clock and the room's temperature.
import { byID, changes, find, onSubmit } from "./dom.js";
import { act, inTurn, refresh, say } from "./lab.js";

const room = find("#ambient", HTMLFormElement), celsius = find("#ambient input", HTMLInputElement);
const ambientChanged = changes();

/** @param {API.LabStatus} status */
export function showTopBar(status) {
  const alarms = status.chassis.reduce((sum, chassis) => sum + chassis.alarms, 0);
  const lab = (status.seat ? `${status.seat}: ` : "") + status.lab;
  document.title = `${lab} - isrsim`;
  document.body.classList.toggle("exercise", status.exercise);
  byID("lab-name").textContent = lab;
  byID("health").textContent = [
    `${status.active_hosts} of ${status.hosts} hosts Active`, status.settled ? "settled" : status.clock === "manual" ? "busy, but paused" : "busy",
    // During an exercise the alarms are for the trainee to find.
    ...(status.exercise ? [] : [alarms ? "" : "no alarms"]),
  ].join(" · ");
  byID("alarms").textContent = alarms ? `⚠ alarms: ${alarms}` : "";
  byID("alarms").hidden = alarms === 0;
  byID("time").textContent = status.time.slice(0, 19).replace("T", " ");
  for (const button of byID("clock").querySelectorAll("[data-clock]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-clock") === status.clock));
  }
  // A number that was typed and then left is not the temperature.
  if (ambientChanged(status.ambient_celsius) || !room.matches(":focus-within, :hover")) celsius.value = String(status.ambient_celsius);
}

for (const button of byID("clock").querySelectorAll("button")) {
  const { clock, advance: by } = button.dataset;
  if (clock) button.addEventListener("click", () => act("/v1/clock", { clock }));
  if (by) button.addEventListener("click", () => inTurn(() => act("/v1/advance", { by })));
}

let settling = false;
byID("settle").addEventListener("click", () => {
  if (settling) return;
  settling = true;
  inTurn(async () => {
    say("Skipping ahead…");
    if (await act("/v1/wait", { skip: true })) say("The lab has settled.");
    settling = false;
  });
});

onSubmit(room, async (field) => {
  await act("/v1/ambient", { celsius: Number(field("celsius")) });
  ambientChanged(null);
  refresh();
});
