/** One version of an npm package. */
export interface PackageVersion {
  name: string
  version: string
}

export interface PackageInfo extends PackageVersion {
  /** Empty if the package has none. */
  description: string
  keywords: string[]
  license: string
  author: string
  /** Names the package's files: two copies with the same hash hold the same code. */
  filesHash: string
}

export interface PackageOrigin {
  /** The peer that brought it into the network. */
  addedBy: string
  /** By that peer's clock. Its later files under the same version replace the earlier. */
  addedAt: number
}

export interface PackageMatch extends PackageInfo, PackageOrigin {
  /** Depends on the words and this package alone, so scores from different peers compare. */
  score: number
}
