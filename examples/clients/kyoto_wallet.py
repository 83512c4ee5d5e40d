"""Restores a watch-only BDK wallet through Kyoto, its BIP157 client, from one regtest node on this machine.

Usage: kyoto_wallet.py PORT WALLET_FILE ADDRESSES

WALLET_FILE holds one public descriptor with both branches, as in wpkh(tpub.../<0;1>/*). The wallet watches
the first ADDRESSES of each branch. It prints the height of each of its transactions, as JSON.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

import bdkpython as bdk


async def restore(port: int, descriptor: str, addresses: int, folder: str) -> list[int]:
    wallet = bdk.Wallet.create_from_two_path_descriptor(
        bdk.Descriptor(descriptor, bdk.NetworkKind.TEST),
        bdk.Network.REGTEST,
        bdk.Persister.new_in_memory(),
        lookahead=addresses,
    )
    node = bdk.Peer(address=bdk.IpAddress.from_ipv4(127, 0, 0, 1), port=port, v2_transport=False)
    recovery = bdk.ScanType.RECOVERY(addresses, bdk.RecoveryPoint.GENESIS_BLOCK())
    builder = bdk.CbfBuilder().peers([node]).only_configured_peers().connections(1)
    kyoto = builder.data_dir(folder).scan_type(recovery).build(wallet)
    kyoto.node.run()
    wallet.apply_update(await asyncio.wait_for(kyoto.client.update(), timeout=60))
    kyoto.client.shutdown()
    positions = (transaction.chain_position for transaction in wallet.transactions())
    return sorted(position.confirmation_block_time.block_id.height for position in positions)


if __name__ == "__main__":
    port, wallet_file, addresses = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        descriptor = Path(wallet_file).read_text().strip()
        print(json.dumps(asyncio.run(restore(int(port), descriptor, int(addresses), folder))))
