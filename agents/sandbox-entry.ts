// What is loaded into each sandbox: the guest runtime, and the API that it hands to bundles.
import { provideApi } from './guest/main.ts'
import * as api from './index.ts'

provideApi(api)

export * from './guest/main.ts'
