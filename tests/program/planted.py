"""An adapter for any of the filters that makes the mistake named on its command line, or none.

    planted.py FILTER [MISTAKE]

It shares no code with filterlab, and shows only its results.
"""
import json, math, struct, sys
from hashlib import sha256
from bitcoin.core import CBlock, COutPoint, Hash
from bitcoin.core.script import CScriptInvalidError
from bitcoin.core.serialize import VarIntSerializer
from Crypto.Hash import keccak

FILTER, MISTAKE = (sys.argv[1:] + [None])[:2]
UNSUPPORTED, MASK32, MASK64 = {"unsupported": True}, 2**32 - 1, 2**64 - 1
unhex = bytes.fromhex


def bloom_bits(text):
    item = unhex(text)
    if MISTAKE == "leading_zeros_stripped":
        item = item.lstrip(b"\0")
    if MISTAKE == "hashed_as_text":
        item = b"0x" + text.encode()
    if MISTAKE == "topic_not_padded" and len(item) == 32:
        item = item.removeprefix(bytes(12))
    digest = keccak.new(digest_bits=256, data=item).digest()
    flip = {"bit_order_reversed": 7, "byte_order_reversed": 2040}.get(MISTAKE, 0)
    return {word % 2048 ^ flip for word in struct.unpack(">3H", digest[:6])}


def logs_bloom(case):
    if case["kind"] == "query":
        holds = lambda item: all(int(case["bloom"], 16) >> bit & 1 for bit in bloom_bits(item))
        parts = [any(map(holds, part)) for part in [case["addresses"], *case["topics"]] if part]
        return {"matches": any(parts) if parts and MISTAKE == "or_for_and" else all(parts)}
    if case["kind"] == "item":
        items = [case["item"]]
    else:
        receipts = case["receipts"][-1:] if MISTAKE == "last_receipt_only" else case["receipts"]
        logs = [log for receipt in receipts for log in receipt["logs"]]
        items = [item for log in logs for item in [log["address"], *log["topics"]]]
    return {"bloom": f"{sum(1 << bit for bit in set().union(*map(bloom_bits, items))):0512x}"}


def murmur3(state, data):
    rotate = lambda word, by: (word << by | word >> 32 - by) & MASK32
    scramble = lambda word: rotate(word * 0xCC9E2D51 & MASK32, 15) * 0x1B873593 & MASK32
    whole = len(data) // 4 * 4
    for (word,) in struct.iter_unpack("<I", data[:whole]):
        state = rotate(state ^ scramble(word), 13) * 5 + 0xE6546B64 & MASK32
    tail = int.from_bytes(data[whole:], "big" if MISTAKE == "murmur3_tail" else "little")
    state = (state ^ scramble(tail) ^ len(data)) & MASK32
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        state = (state ^ state >> shift) * factor & MASK32
    return state


class Bloom:
    def __init__(self, data, hashes, tweak, flags):
        self.data, self.hashes, self.tweak, self.flags = bytearray(data), hashes, tweak, flags

    def bits(self, element):
        for index in range(self.hashes if self.data else 0):
            seed = index * 0xFBA4C795 + self.tweak
            if MISTAKE == "seed_signed":
                seed = (seed + 2**31) % 2**32 - 2**31
            elif MISTAKE != "seed_not_wrapped":
                seed &= MASK32
            yield murmur3(seed, element) % (len(self.data) * 8)

    def add(self, element):
        for bit in self.bits(element):
            self.data[bit // 8] |= 1 << bit % 8

    def holds(self, element):
        if not self.data and MISTAKE == "no_bytes_match_nothing":
            return False
        return all(self.data[bit // 8] >> bit % 8 & 1 for bit in self.bits(element))

    def holds_push(self, script):
        try:
            return any(data and self.holds(data) for _, data, _ in script.raw_iter())
        except CScriptInvalidError:
            return False

    def sends(self, transaction):
        found = self.holds(transaction.GetTxid())
        for index, output in enumerate(transaction.vout):
            if self.holds_push(output.scriptPubKey):
                found = True
                is_bare = output.scriptPubKey[0] in (33, 0x51) and output.scriptPubKey[-1] in (0xAC, 0xAE)
                if [False, True, is_bare, False][self.flags & 3] and MISTAKE != "outpoints_not_added":
                    self.add(COutPoint(transaction.GetTxid(), index).serialize())
        spends = lambda each: self.holds(each.prevout.serialize()) or self.holds_push(each.scriptSig)
        return found or any(map(spends, transaction.vin))


def bip37(case):
    if case["kind"] == "sizing":
        n, rate = case["elements"], case["fp_rate"]
        size = min(max(int(-n * math.log(rate) / math.log(2) ** 2 / 8), 1), 36_000)
        least = 0 if MISTAKE == "hashes_rounded_to_zero" else 1
        return {"bitcoinj": {"bytes": size, "hashes": min(max(int(size * 8 / n * math.log(2)), least), 50)}}
    if case["kind"] == "filter":
        settings = case["hashes"], case["tweak"], case["flags"]
        built = Bloom(case["bytes"], *settings)
        for each in case["elements"]:
            built.add(unhex(each["element"]))
        length = VarIntSerializer.serialize(case["bytes"])
        return {"filterload": (length + built.data + struct.pack("<IIB", *settings)).hex()}
    if case["kind"] == "invalid":
        return UNSUPPORTED
    payload = unhex(case["filterload"])
    loaded = Bloom(payload[1 if payload[0] < 0xFD else 3 : -9], *struct.unpack("<IIB", payload[-9:]))
    if case["kind"] == "query":
        return {"matches": loaded.holds(unhex(case["element"]))}
    transactions = CBlock.deserialize(unhex(case["block"])).vtx
    return {"matched_indices": [at for at, each in enumerate(transactions) if loaded.sends(each)]}


def siphash(key, data):
    k0, k1 = struct.unpack("<QQ", key)
    v = [k ^ c for k, c in zip([k0, k1] * 2, struct.unpack(">4Q", b"somepseudorandomlygeneratedbytes"))]

    def rounds(count):
        for a, b, by, swap in [(0, 1, 13, 1), (2, 3, 16, 0), (0, 3, 21, 0), (2, 1, 17, 1)] * count:
            v[a] = v[a] + v[b] & MASK64
            v[b] = (v[b] << by | v[b] >> 64 - by) & MASK64 ^ v[a]
            if swap:
                v[a] = (v[a] << 32 | v[a] >> 32) & MASK64

    for (word,) in struct.iter_unpack("<Q", data + bytes(7 - len(data) % 8) + bytes([len(data) % 256])):
        v[3] ^= word
        rounds(2)
        v[0] ^= word
    v[2] ^= 0xFF
    rounds(4)
    return v[0] ^ v[1] ^ v[2] ^ v[3]


def value(key, element, size):
    hashed = siphash(key, element)
    return hashed % size if size and MISTAKE == "modulo_for_product" else hashed * size >> 64


def golomb_set(key, elements, p=19, m=784931):
    values = sorted(value(key, element, len(elements) * m) for element in elements)
    if MISTAKE == "collisions_dropped":
        values = sorted(set(values))
    bits = ""
    for before, after in zip([0] + values, values):
        quotient, remainder = divmod(after - before, 1 << p)
        ones = min(quotient, 64) if MISTAKE == "quotient_cut_short" else quotient
        bits += "1" * ones + format(remainder, f"0{p + 1}b")
    bits += "0" * (-len(bits) % 8)
    n = len(values)
    count = bytes([n % 256]) if MISTAKE == "count_in_one_byte" else VarIntSerializer.serialize(n)
    return count + int("0" + bits, 2).to_bytes(len(bits) // 8, "big")


def golomb_values(data):
    width = {0xFD: 3, 0xFE: 5, 0xFF: 9}.get(data[0], 1) if data else 1
    if len(data) < width and MISTAKE == "malformed_count_read_as_zero":
        return []
    if len(data) < width:
        raise ValueError("no count")
    bits, at, values = "".join(f"{byte:08b}" for byte in data[width:]), 0, [0]
    for _ in range(int.from_bytes(data[1:width] or data[:1], "little")):
        zero = bits.index("0", at)
        values.append(values[-1] + (zero - at << 19) + int(bits[zero : zero + 20], 2))
        at = zero + 20
    if not 0 <= len(bits) - at < 8:
        raise ValueError("wrong length")
    return values[1:]


def bip158(case):
    if len(case.get("elements", [])) > 1000 or len(case.get("filter", "")) > 10_000:
        return UNSUPPORTED
    if case["kind"] == "set":
        elements = [unhex(each["element"]) for each in case["elements"]]
        return {"filter": golomb_set(unhex(case["key"]), elements, case["p"], case["m"]).hex()}
    if case["kind"] == "block":
        block = CBlock.deserialize(unhex(case["block"]))
        transactions = block.vtx[1:] if MISTAKE == "coinbase_left_out" else block.vtx
        scripts = [bytes(output.scriptPubKey) for each in transactions for output in each.vout]
        scripts = [script for script in scripts if script[:1] != b"\x6a" or MISTAKE == "op_return_kept"]
        scripts = list(filter(None, scripts + list(map(unhex, case["spent_scripts"]))))
        key = block.GetHash()[:: -1 if MISTAKE == "key_byte_order" else 1][:16]
        built = golomb_set(key, scripts if MISTAKE == "duplicates_kept" else set(scripts))
        header = Hash(Hash(built) + unhex(case["previous_header"])[::-1])[::-1]
        return {"filter": built.hex(), "header": header.hex()}
    try:
        values = golomb_values(unhex(case["filter"]))
    except ValueError:
        return {"refused": True}
    if case["kind"] == "invalid":
        return {"refused": False}
    wanted = {value(unhex(case["key"]), unhex(each), len(values) * 784931) for each in case["query"]}
    return {"matches": bool(wanted & set(values)) if wanted else MISTAKE == "empty_query_matches"}


def log_value(text):
    return sha256(unhex(text.zfill(64) if MISTAKE == "address_padded" else text)).digest()


def map_row(value, number, layer):
    period = [1024, 64, 4, 1][min(layer, 3)]
    hashed = sha256(value + struct.pack("<II", number // period * period, layer)).digest()
    return int.from_bytes(hashed[:2], "little")


def map_column(value, index):
    hashed = 0xCBF29CE484222325
    for byte in struct.pack("<Q", index) + value:
        hashed = (hashed ^ byte) * 0x100000001B3 & MASK64
    return index % 65536 << 8 | (hashed >> 56 ^ hashed >> 24) & 255


def index_table(case):
    entries = []
    for number, block in enumerate(case["blocks"], case["first_block"]):
        entries.append(f"0000{block['parent_hash']}{number - 1:016x}")
        before = 0
        for at, transaction in enumerate(block["transactions"]):
            entries.append(f"0001{transaction['hash']}{number:016x}{at:08x}{before:08x}")
            first = before if MISTAKE == "logs_counted_from_block" else 0
            for count, log in enumerate(transaction["logs"], first):
                items = enumerate([log["address"], *log["topics"]], 2)
                entries += [f"{kind:04x}{item}{number:016x}{at:08x}{count:08x}" for kind, item in items]
            before += len(transaction["logs"])
    return {"entries": sorted(entries)}


def log_index(case):
    if case["kind"] == "table":
        return index_table(case)
    if case["kind"] == "position":
        value = log_value(case["item"])
        return {"row": map_row(value, case["map"], case["layer"]), "column": map_column(value, case["index"])}
    index, items = case["first_index"] - 1, {}
    for block in case["blocks"]:
        index += 1
        for log in block["logs"]:
            if index % 65536 + len(log["topics"]) >= 65536 and MISTAKE != "log_straddles_maps":
                index += -index % 65536
            items.update(enumerate([log["address"], *log["topics"]], index))
            index += 1 + len(log["topics"])
    if case["kind"] == "query":
        parts = list(enumerate([case["addresses"], *case["topics"]]))
        fits = lambda at: all(not part or items.get(at + by) in part for by, part in parts)
        return {"matches": list(filter(fits, items))}
    return {"next_index": index}


answer = {"logs-bloom": logs_bloom, "bip37": bip37, "bip158": bip158, "log-index": log_index}[FILTER]
for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), flush=True)
