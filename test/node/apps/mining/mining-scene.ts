import type { Lab } from '../../../end-to-end/processes.ts'

/** Small packages whose functions no step of the language itself can stand in for. */
export function miningPackages(lab: Lab): string[] {
  const one = (name: string, description: string, source: string, keywords: string[] = []) =>
    lab.tarball(
      `packages/${name}`,
      { name, description, keywords, license: 'MIT' },
      { 'index.js': source },
    )
  return [
    one('untag', 'Strip HTML tags', `module.exports = text => text.replace(/<[^>]*>/g, '')`, [
      'html',
    ]),
    one('entify', 'Escape HTML', `module.exports = text => text.replace(/</g, '&lt;')`, ['html']),
    one('unvowel', 'Drop the vowels', `module.exports = text => text.replace(/[aeiou]/g, '')`),
    one(
      'kit',
      'Odds and ends',
      `/** Masks each digit with a star. */
      exports.conceal = text => text.replace(/\\d/g, '*')`,
    ),
    one('quiet', 'Muffle the first shout', `module.exports = text => text.replace('!', '.')`),
    one('hush', 'Muffle every shout', `module.exports = text => text.replace(/[!X]/g, '.')`),
  ]
}

export const twoSteps = {
  request: 'strip the html tags, then drop the vowels',
  examples: ['"<b>banana</b> boat" => "bnn bt"'],
}
