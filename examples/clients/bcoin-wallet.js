// Runs a new bcoin wallet as a BIP37 client of one regtest node on this machine.
//
// Usage: node bcoin-wallet.js PORT
//
// It takes one command a line, and answers each with one line of JSON:
//   receive               a new address
//   sync HEIGHT           waits for that block, and gives the wallet's number of transactions
//   pay ADDRESS SATOSHIS  a signed transaction in hex, for the node to mine
//   addresses             every address that the wallet watches, used or not
//   coins                 how many outpoints it watches
'use strict';

const {createInterface} = require('node:readline');
const {setTimeout: sleep} = require('node:timers/promises');

// Nothing native was compiled. bcoin's hashes have JavaScript versions, and it loads its database even for a
// wallet that stays in memory.
process.env.NODE_BACKEND = 'js';
require.cache[require.resolve('leveldown')] = {exports: {}, loaded: true};
const {Address, SPVNode, WalletDB} = require('bcoin');
const NodeClient = require('bcoin/lib/wallet/nodeclient');

// bcoin spells regtest addresses in a way of its own. Bitcoin Core spells them as on testnet.
const SPELLING = 'testnet';

/** @param {string} port */
async function main(port) {
  const node = new SPVNode({network: 'regtest', memory: true, only: [`127.0.0.1:${port}`], seeds: []});
  const client = new NodeClient(node);
  const wallets = new WalletDB({network: node.network, client, memory: true, spv: true});
  // Opening the whole node would start its HTTP server too.
  await node.chain.open();
  await node.pool.open();
  await wallets.open();
  await node.connect();
  node.startSync();
  const wallet = wallets.primary;

  /** @type {Record<string, (...words: string[]) => Promise<unknown>>} */
  const commands = {
    receive: async () => (await wallet.createReceive()).getAddress().toString(SPELLING),
    sync: async (height) => {
      while (wallets.state.height < Number(height)) await sleep(10);
      // The height rises before the block's transactions are stored, and this lock is held until they are.
      const unlock = await wallets.txLock.lock();
      unlock();
      while (node.pool.pendingFilter) await sleep(10);
      return (await wallet.getHistory()).length;
    },
    pay: async (address, satoshis) => {
      const outputs = [{address: Address.fromString(address, SPELLING), value: Number(satoshis)}];
      const spend = await wallet.createTX({outputs, rate: 10_000, selection: 'age'});
      await wallet.sign(spend);
      return spend.toRaw().toString('hex');
    },
    addresses: async () => (await wallet.getPaths('default')).map((path) => path.toAddress().toString(SPELLING)),
    coins: async () => (await wallets.getOutpoints()).length,
  };
  for await (const line of createInterface({input: process.stdin})) {
    const [name, ...words] = line.trim().split(/\s+/);
    const deadline = setTimeout(() => fail(`no answer to "${line}"`), 60_000);
    console.log(JSON.stringify(await commands[name](...words)));
    clearTimeout(deadline);
  }
  process.exit(0);
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  process.exit(1);
}

main(process.argv[2]).catch(fail);
