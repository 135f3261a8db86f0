// Writes the declarations of the package's exports, and of nothing else.
import { readFileSync, rmSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import ts from 'typescript'

export function buildTypes() {
  rmSync('dist/types', { recursive: true, force: true })
  const { config } = ts.readConfigFile('tsconfig.types.json', ts.sys.readFile)
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve('.'))
  const program = ts.createProgram(fileNames, options)
  // The sources import the whole peer. Their declarations lead to a small part of it.
  const needed = new Set(fileNames.map(file => resolve(file)))
  for (const file of needed) {
    const write = (path, text) => {
      ts.sys.writeFile(path, text)
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith('.')) needed.add(join(dirname(file), fileName))
        else requireInstalled(fileName, file)
      }
    }
    const { emitSkipped, diagnostics } = program.emit(program.getSourceFile(file), write)
    if (emitSkipped)
      throw new Error(
        `${file}: ${ts.flattenDiagnosticMessageText(diagnostics[0]?.messageText, '\n')}`,
      )
  }
}

function requireInstalled(name, file) {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
  if (name.startsWith('node:') || name in dependencies) return
  throw new Error(`The public types of ${file} need ${name}, which users do not install.`)
}
