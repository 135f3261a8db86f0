// Fields whose value is in the address, under their `name`. `useParams` reads it.
import type { VNode } from 'preact'
import { setParams, useParams } from '../route.ts'
import { Field } from './form.tsx'

interface FilterProps {
  name: string
  label: string
  /** The name of the offset that a change takes back to the first page. */
  place?: string
}

const narrow = ({ name, place }: FilterProps, value: string): void =>
  setParams({ [name]: value, ...(place && { [place]: undefined }) })

export function TextFilter(props: FilterProps): VNode {
  return (
    <Field label={props.label}>
      <input
        type="search"
        maxLength={400}
        value={useParams()[props.name] ?? ''}
        onInput={event => narrow(props, event.currentTarget.value)}
      />
    </Field>
  )
}

/** `choices` has each value's text. The empty value is the default. */
export function ChoiceFilter(props: FilterProps & { choices: Record<string, string> }): VNode {
  const value = useParams()[props.name] ?? ''
  // An address may name what is no longer on offer, and that must not pass for the default.
  const choices = { [value]: value, ...props.choices }
  const values = [...new Set([...Object.keys(props.choices), value])]
  return (
    <Field label={props.label}>
      <select value={value} onChange={event => narrow(props, event.currentTarget.value)}>
        {values.map(one => (
          <option key={one} value={one}>
            {choices[one]}
          </option>
        ))}
      </select>
    </Field>
  )
}
