// The shapes that the lab sends. Only the type checker reads this file.

interface Status {
  lab: string; settled: boolean; hosts: number; active_hosts: number; clock: string; time: string; started: string;
  ambient_celsius: number; exercise: boolean;
  chassis: { name: string; model: string; alarms: number }[];
}
interface LED { color: string; state: "on" | "off" | "blink" }
interface Reading { value: number; unit: string; state: string }
interface LabEvent { seq: number; time: string; severity: string; source: string; text: string }
interface SocketView { name: string; state: string; plugged: boolean; cable_to?: string }
interface SlotView {
  name: string; kind: string; condition: string; model?: string; serial?: string; accepts: string[]; fixed: boolean;
  corded?: boolean; buttons?: string[]; ports?: SocketView[]; jacks?: { name: string; plugged: boolean }[];
}
interface ChassisView { name: string; title: string; slots: SlotView[]; alarms: { source: string; text: string }[] }
interface PortView {
  name: string; state: string; physical_state: string; width: string; speed: string; lid: number; guid: string;
  chip: string; chip_port: number; peer?: string; cable_to?: string; plugged: boolean; socket: boolean; counters: Record<string, number>;
}

type Box = [x: number, y: number, width: number, height: number];
interface Mark { draw: string; name?: string; label?: string; box: Box; upright?: boolean; face?: Face }
interface Face { side?: string; size: [number, number]; marks: Mark[] }

type Health = "active" | "degraded" | "init" | "down";
interface MapNode { name: string; alarms: number; hosts: { name: string; port: string; health: Health }[]; midplane: Partial<Record<Health, number>> }
interface MapTrunk { from: number; to: number; links: { port: string; health: Health }[] }
interface FabricMap { nodes: MapNode[]; trunks: MapTrunk[] }
interface Chart { title: string; unit: string; series: { name: string; values: (number | null)[] }[] }
interface Trends { times: string[]; charts: Chart[] }
interface Tool { name: string; purpose: string; usage: string }

interface Ticket { name: string; title: string; seed: number; ticket: string; hints: string[]; hints_left: number }
interface Grade { solved: boolean; score: number; problems: string[]; deductions: { points: number; reason: string }[]; debrief?: string }
interface Walkthrough { steps: { why?: string; command: string; output: string }[]; grade: Grade }

/** All that the page knows of the chassis on show. */
interface Scene {
  view: ChassisView; leds: Record<string, LED>; sensors: Record<string, Reading>;
}
