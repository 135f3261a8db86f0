// Apart from peer.ts, so that the public declarations import none of the peer's insides.

/** Name, addresses, `mdns` and `neighbours` are remembered in the home, and may be left out after the first start. */
export interface PeerOptions {
  /** The folder that holds the peer. The default is `ARE_HOME`, or else `~/.are`. */
  home?: string
  /** The default is the machine's name. */
  name?: string
  /** Multiaddrs for other peers. The default is a free port on every IPv4 address. */
  listen?: string[]
  /** `HOST:PORT` for the local API. The default is a free port on loopback. */
  api?: string
  mdns?: boolean
  /** Where members listen, as `HOST:PORT` or multiaddrs. They are dialled besides the known addresses. */
  bootstrap?: string[]
  /** Multiaddrs that lead to this peer from outside, such as a forwarded port's. */
  announce?: string[]
  /** How many members this peer picks for standing links in a large network. The default is 6. */
  neighbours?: number
  /** A token from `invite`. */
  join?: string
  /** With `join`: grants for the inviter's owner. Each gives all that this user can do. */
  allow?: ('exec' | 'native')[]
  /** An npm registry that fills the network's gaps. It is kept in the settings; `''` means none. */
  upstream?: string
  /** Files with host services of your own. They are added to those in the settings. */
  services?: string[]
  /** Files to take out of the settings' services. */
  forgetServices?: string[]
  /** `HOST:PORT` for FIPA's HTTP transport, which is off without it. It is not remembered. */
  fipaHttp?: string
}
