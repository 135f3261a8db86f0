/** The console's build reads such a file as text. */
declare module '*.tacl' {
  const text: string
  export default text
}
