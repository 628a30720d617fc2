import type { TraceBuilder } from '../../model/trace-builder.ts';
import type { Device } from '../../model/trace.ts';
import { compareDevices, parseDeviceName } from '../devices/device-name.ts';
import type { Plane } from './plane.ts';

const PLANE_NAME = /^(.*?:\d+)( .*)?$/;

/** Where a plane's events ran. */
export interface PlaneSite {
  device: Device;
  /** Counts from 0. A file has several hosts when their XSpaces were concatenated. */
  hostIndex: number;
  /** The host's `profile_start_time`, or 0. */
  profileStartNs: bigint;
  /** A device of a make that we do not know, whose events may be anything. */
  isForeign: boolean;
}

export function planeSites(planes: Plane[], hostnames: string[]): Map<Plane, PlaneSite> {
  const hosts: Plane[][] = [[]];
  const namesOnHost = new Set<string>();
  for (const plane of planes) {
    if (namesOnHost.has(plane.name) && hosts.length < hostnames.length) {
      hosts.push([]);
      namesOnHost.clear();
    }
    namesOnHost.add(plane.name);
    hosts[hosts.length - 1].push(plane);
  }

  const sites = new Map<Plane, PlaneSite>();
  const namesAreDistinct = new Set(hostnames).size === hostnames.length;
  hosts.forEach((hostPlanes, hostIndex) => {
    const hostname = namesAreDistinct ? hostnames[hostIndex] : `host ${hostIndex}`;
    const start = hostPlanes
      .map(({ stats }) => stats.get('profile_start_time'))
      .find((text) => /^\d+$/.test(text ?? ''));
    const devices = new Map<string, Device>();
    for (const plane of hostPlanes) {
      const described = describeDevice(plane, hosts.length > 1 ? hostname : '');
      const device = devices.get(described.name) ?? described;
      devices.set(device.name, device);
      const isForeign = device.kind === 'cpu' && /^(?:\/device:(?!CPU)|#)/.test(plane.name);
      sites.set(plane, { device, hostIndex, profileStartNs: BigInt(start ?? 0), isForeign });
    }
  });
  return sites;
}

function describeDevice({ name, stats }: Plane, host: string): Device {
  // "/device:TPU:0 SparseCore 1" is a core of its own.
  const [, deviceName = name, core = ''] = PLANE_NAME.exec(name) ?? [];
  const isHost = name.startsWith('/host:');
  const { title, kind } = parseDeviceName(deviceName);
  const figure = (stat: string, scale: number): number | undefined => {
    const value = Number(stats.get(stat)) * scale;
    return value > 0 ? value : undefined;
  };
  return {
    name: isHost ? 'Host' : title + core,
    host,
    kind,
    fullName: isHost ? '/host:CPU' : name,
    model: stats.get('device_type_string') ?? stats.get('gpu_device_name'),
    peakFlopsPerSecond: figure('peak_teraflops_per_second', 1e12),
    peakBytesPerSecond: figure('peak_hbm_bw_gigabytes_per_second', 1e9) ?? figure('memory_bandwidth', 1),
  };
}

/** Adds the devices that have events, in the order shown, and returns their indexes. */
export function addDevices(builder: TraceBuilder, used: Device[]): Map<Device, number> {
  return new Map([...new Set(used)].sort(compareDevices).map((device) => [device, builder.addDevice(device)]));
}
