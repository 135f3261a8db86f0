interface Sample {
  labels: Record<string, string>
  value: number
}

/** As Prometheus has it, a name that ends in `_total` is a counter, and any other a gauge. */
export interface Reading {
  name: string
  help: string
  samples: Sample[]
}

export function single(name: string, help: string, value: number, labels = {}): Reading {
  return { name, help, samples: [{ labels, value }] }
}

export function split(
  name: string,
  help: string,
  label: string,
  values: Record<string, number>,
): Reading {
  return { name, help, samples: samplesBy(label, values) }
}

export function samplesBy(label: string, values: Record<string, number>, common = {}): Sample[] {
  return Object.entries(values).map(([key, value]) => ({
    labels: { ...common, [label]: key },
    value,
  }))
}
