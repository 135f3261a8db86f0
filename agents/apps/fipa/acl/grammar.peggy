// The expressions that FIPA's string form and KQML are made of. The two differ in their words and
// strings. What the parameters mean is in string-reader.ts. The build writes grammar.js from this.

{
  let depth = 0

  function node(kind, value, items) {
    return { kind, text: value, items, offset: offset() }
  }
}

Document
  = _ @Expression _

Expression
  = List
  / Quotation
  / String
  / Word

List
  = Open _ items:(@Expression _)* Close { return node('list', text(), items) }

Open
  = "(" { if (++depth > options.maxDepth) error(`This is nested more than ${options.maxDepth} deep`) }

// A list that has begun never fails, so nothing is read twice.
Close
  = ")" { depth-- }
  / . { error('A control code may stand only in a string') }
  / !. { error('The text ends before a closing parenthesis') }

Quotation "a value"
  = Kqml ['`,]+ &[("] (List / String) { return node('word', text()) }

String "a value"
  = value:(CountedString / Kqml @KqmlString / !Kqml @FipaString) { return node('string', value) }
  / '"' { error('This string has no closing quote') }

CountedString
  = count:CharCount @$.|count|

CharCount
  = "#" bytes:$[0-9]+ '"' {
      const count = options.charsIn(Number(bytes), range().end)
      return count ?? error(`No string of ${bytes} bytes ends after this. Check the count and the charset`)
    }

// Only a quote is escaped, so a string that ends in a backslash seems to go on. As in JADE, it ends
// there if no other quote follows.
FipaString
  = '"' body:$([^"\\]+ / '\\"' &([^"]* '"') / "\\")* '"' { return body.replaceAll('\\"', '"') }

KqmlString
  = '"' body:$([^"\\]+ / "\\" .)* '"' { return body.replace(/\\(.)/gs, '$1') }

Word "a value"
  = [^\0- \u00a0()"]+ { return node('word', text()) }

Kqml
  = &{ return options.isKqml }

// Text that was pasted from a page may have no-break spaces.
_ "white space"
  = [ \t\r\n\f\u00a0]*
