import KeeperTwo from './keeper-two.ts'

export default class KeeperThree extends KeeperTwo {
  static version = 3
}
