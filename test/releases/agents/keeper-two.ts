import Keeper from './keeper.ts'

export default class KeeperTwo extends Keeper {
  static version = 2

  static upgrade(saved, fromVersion) {
    return { ...saved, notes: [...saved.notes, `was version ${fromVersion}`] }
  }
}
