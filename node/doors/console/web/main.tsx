// First, so that the applications' styles come after these.
import './style.css'
import { render } from 'preact'
import { connect } from './peer/connection.ts'
import { Shell } from './shell.tsx'

connect()
render(<Shell />, document.getElementById('console') as HTMLElement)
