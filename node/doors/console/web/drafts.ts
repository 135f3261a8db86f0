// What was typed into a form and not yet sent. It lasts as long as the tab, or until Sign out.

type TextField = HTMLInputElement | HTMLTextAreaElement

const prefix = 'are-draft:'

export function saveDraft(name: string, form: HTMLFormElement): void {
  const changed = textFieldsOf(form).filter(field => field.value !== field.defaultValue)
  const texts = Object.fromEntries(changed.map(field => [field.name, field.value]))
  try {
    sessionStorage.setItem(prefix + name, JSON.stringify(texts))
  } catch {
    // The storage is full. An older draft must not come back in the place of this one.
    dropDraft(name)
  }
}

export function restoreDraft(name: string, form: HTMLFormElement): void {
  const texts: Record<string, string> = JSON.parse(sessionStorage.getItem(prefix + name) ?? '{}')
  for (const field of textFieldsOf(form)) {
    if (!Object.hasOwn(texts, field.name)) continue
    field.value = texts[field.name] as string
    // For whatever follows the field as it is typed.
    field.dispatchEvent(new Event('input', { bubbles: true }))
  }
}

export function dropDraft(name: string): void {
  sessionStorage.removeItem(prefix + name)
}

export function dropAllDrafts(): void {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(prefix)) sessionStorage.removeItem(key)
}

function textFieldsOf(form: HTMLFormElement): TextField[] {
  const others = '[type=file], [type=checkbox], [type=radio], [type=password], [type=hidden]'
  return [...form.querySelectorAll<TextField>(`textarea[name], input[name]:not(${others})`)]
}
