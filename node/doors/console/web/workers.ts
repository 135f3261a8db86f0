/// <reference types="trusted-types" />

// The content security policy lets no other text become a script's address.
const policy = window.trustedTypes?.createPolicy('workers', {
  createScriptURL: (path: string) => (/^\/console\/[a-z]+-worker\.js$/.test(path) ? path : ''),
})

export function workerAddress(name: string): string {
  const path = `/console/${name}-worker.js`
  return (policy?.createScriptURL(path) ?? path) as string
}
