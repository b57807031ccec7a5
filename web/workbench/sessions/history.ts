// Each device's use over the last minutes.
import { byId, element } from "../dom.js";
import { formatBytes } from "../format.js";
import { type Series, drawPlot } from "../plot.js";
import type { Census, DeviceHistory } from "./census.js";

let plotEnders: (() => void)[] = [];

/** The last of `shares` is the present. */
function seriesOf(name: string, shares: number[], stepSeconds: number): Series {
  const points = shares.map((share, index) => ({
    x: (index + 1 - shares.length) * stepSeconds,
    y: Math.round(share * 1000) / 10,
  }));
  return { name, points };
}

function addFigure(title: string, device: DeviceHistory, stepSeconds: number): void {
  const { total_memory: total, memory_bytes: memory, busy } = device;
  const held = formatBytes(memory.at(-1) ?? 0);
  const caption = `Sessions hold ${total > 0 ? `${held} of ${formatBytes(total)}` : held}`;
  const canvas = element("canvas", { role: "img", ariaLabel: `Memory and busy time of ${title}` });
  const heading = element("strong", {}, title);
  byId("device-history", HTMLElement).append(
    element(
      "figure",
      {},
      element("figcaption", {}, heading, ` ${device.name}`, element("br"), caption),
      element("div", {}, canvas),
    ),
  );

  const series = [seriesOf("Busy", busy, stepSeconds)];
  const memoryShares = memory.map((bytes) => bytes / total);
  if (total > 0) series.unshift(seriesOf("Memory", memoryShares, stepSeconds));
  plotEnders.push(drawPlot(canvas, { title, xLabel: "Seconds", yLabel: "%", series }));
}

export function showHistory({ listings, isOfPool }: Census): void {
  for (const end of plotEnders) end();
  plotEnders = [];
  byId("device-history", HTMLElement).replaceChildren();
  for (const { server_id, devices, step_seconds } of listings) {
    for (const device of devices) {
      addFigure(isOfPool ? `${server_id} ${device.place}` : device.place, device, step_seconds);
    }
  }
}
