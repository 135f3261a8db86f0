// TACL. The build writes grammar.js from this. Once a bracket has opened, its rule either succeeds
// or ends the parse, and no look-ahead passes a bracket, so the time is linear in the text.

{
  let depth = 0

  function here() {
    const { line, column } = location().start
    return { line, column }
  }

  function fail(reason, at = here()) {
    throw options.mistake(reason, at)
  }

  function descend() {
    if (++depth > options.maxDepth) fail(`This is nested more than ${options.maxDepth} deep.`)
  }

  function term(text) {
    if (text.length > options.maxNameChars) fail(`A name may have ${options.maxNameChars} characters.`)
    if (text.trim() === '') fail('This name is empty.')
    return { kind: 'term', text, at: here() }
  }

  function statement(subject, relation, object) {
    return { kind: 'statement', subject, relation, object, at: subject.at }
  }

  // Braces with sentences in them need no mark, so the next word mostly begins a new sentence.
  function takesRelation(subject, relation) {
    if (subject.kind !== 'context' || options.isBuiltIn(relation)) return true
    return subject.items.length > 0 && subject.items.every(item => !item.mark)
  }
}

Message
  = _ @(@Sentence _)* (!. / Stray)

Sentence
  = entity:Entity _ mark:(Mark / &{ return entity.kind === 'context' } / Unended) {
      return mark ? { ...entity, mark } : entity
    }

Item
  = entity:Entity _ mark:(
      Mark
    / "," { }
    / &"}"
    / !.
    / &{ return entity.kind === 'context' }
    / &{ return entity.kind === 'statement' && options.isBuiltIn(entity.relation) } &PlainSentence { return '.' }
    / Unended
    ) { return mark ? { ...entity, mark } : entity }

// Before this, a forgotten period can mean nothing else.
PlainSentence
  = Quoted _ relation:Word &{ return options.isBuiltIn(relation) } _ Name _ [.}]

Mark
  = [.?]

Entity
  = subject:Basic tail:(_ @Bracketed _ Deeper @(Entity / NoObject) Shallower)? {
      return tail ? statement(subject, ...tail) : subject
    }

Basic
  = Alias
  / subject:Primary tail:(
      _ @relation:Relation &{ return takesRelation(subject, relation) } _ @(Primary / NoObject)
    )? { return tail ? statement(subject, ...tail) : subject }

Alias
  = subject:Bracketed _ relation:Word _ object:(Bracketed / Name) { return statement(subject, relation, object) }

Primary
  = Name
  / Parenthesis _ entity:(Entity / Stray) _ (")" / Mark _ ")" / &[}.?] Unclosed / !. Unclosed / Unended) Shallower {
      return entity
    }
  / at:Brace _ items:(@Item _)* ("}" / !. { fail('This brace is never closed.', at) } / Stray) Shallower {
      return { kind: 'context', items, at }
    }

Parenthesis = "(" { descend() }
Brace = "{" { descend(); return here() }
Deeper = "" { descend() }
Shallower = "" { depth-- }

Relation
  = Name
  / !Bracketed [<>] "="? { return term(text()) }

Bracketed
  = "[" Blank* @(@Quoted Blank* / @Variable Blank* &"]" / @SquareWords) "]"
  / "<" Blank* @(@Quoted Blank* / @Variable Blank* &">" / @AngleWords) ">"

SquareWords = [^\0-\x1f[\]]+ { return term(text().trim()) }
AngleWords = [^\0-\x1f<>{}(),.?"]+ { return term(text().trim()) }

Name
  = Quoted
  / Variable
  / Word

Variable
  = "_" name:$WordPart* { term(text()); return { kind: 'variable', name, at: here() } }

Word
  = !("#" / "//" / ['‘’.]) WordPart+ { return term(text()) }

// A period between letters belongs to the word, as in Word.exe.
WordPart
  = $WordChar+
  / "." &(!("#" / "//" / ['‘]) WordChar)

WordChar
  = !Space [^\0-\x1f\x7f\ufffd{}()[\]<>,;.?"“”„]

Quoted
  = '"' chars:(Escape / $[^"\\\0-\x08\n-\x1f\ufffd]+ / "\\")* '"' { return term(chars.join('')) }
  / [“”„] chars:(Escape / $[^"“”\\\0-\x08\n-\x1f\ufffd]+ / "\\")* ["“”] { return term(chars.join('')) }
  / ['‘] chars:$([^'’\0-\x08\n-\x1f\ufffd] / ['’] &WordChar)* ['’] { return term(chars) }
  / ["“”„'‘] [^\0\n\r\ufffd]* ([\0\ufffd] NotText / "") { fail('This quote is not closed on its line.') }

Escape
  = "\\" @["“”\\]
  / "\\u" code:$[0-9a-f]i|4| { return String.fromCharCode(Number.parseInt(code, 16)) }

NoObject
  = &[\0\ufffd] NotText
  / "" { fail('A relation needs something after it. Put a name of several words in quotes.') }

Unclosed
  = "" { fail('A parenthesis is still open here.') }

Unended
  = !. { fail('End the sentence with "." to tell it, or with "?" to ask it.') }
  / &(Name / [{(]) {
      fail('The sentence should have ended before this. Add a "." or put a name of several words in quotes.')
    }
  / Stray

Stray
  = &[\0\ufffd] NotText
  / !. { fail('The text ends too early.') }
  / . { fail(`${JSON.stringify(text())} cannot stand here.`) }

NotText
  = "" { fail('This is not UTF-8 text. Save the file as UTF-8.') }

_
  = (Space / ("#" / "//") [^\n\r]*)*

Blank
  = [ \t]

// Pasted text may have no-break and zero-width spaces, and joined files a byte order mark.
Space
  = [ \t\r\n\f\v\u00a0\u2000-\u200b\u2028\u2029\u202f\u3000\ufeff]
