//! The names that tools give to fields, and what a record is, going by the fields it has.

use filterlab_chain::ethereum::Field;

/// A field that we read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Header(Field),
    Hash,
    BlockHash,
    BlockNumber,
    BlockTimestamp,
    ChainId,
    Transactions,
    TransactionCount,
    /// A header field of a chain that hashes its headers in its own way.
    OtherLayout,
    /// The Aura seal, which Gnosis hashed in place of mixHash and nonce before its merge.
    AuraStep,
    AuraSignature,
    /// cryo's column, which may list the uncles' own hashes.
    Uncles,
    /// cryo's name for the miner. Where a node gives both, they may differ.
    Author,
    Type,
    Status,
    Root,
    CumulativeGasUsed,
    EffectiveGasPrice,
    From,
    To,
    DepositNonce,
    DepositReceiptVersion,
    Logs,
    TransactionHash,
    TransactionIndex,
    Index,
    LogIndex,
    Address,
    /// A log's address in some exports, and something else in a receipt.
    ContractAddress,
    Topics,
    Topic(usize),
    Data,
    Removed,
    Version,
    Block,
    Receipts,
}

impl Key {
    pub(super) const LOGS_BLOOM: Self = Self::Header(Field::LogsBloom);

    /// Case and separators do not count: `logsBloom`, `logs_bloom` and `Logs Bloom` are one name.
    #[inline]
    pub(super) fn of(name: &str) -> Option<Self> {
        // Nearly every key of a recording is one of these.
        Some(match name {
            "address" => Self::Address,
            "topics" => Self::Topics,
            "data" => Self::Data,
            "logIndex" => Self::LogIndex,
            "removed" => Self::Removed,
            "blockHash" => Self::BlockHash,
            "blockNumber" => Self::BlockNumber,
            "blockTimestamp" => Self::BlockTimestamp,
            "transactionHash" => Self::TransactionHash,
            "transactionIndex" => Self::TransactionIndex,
            "logs" => Self::Logs,
            "logsBloom" => Self::LOGS_BLOOM,
            "type" => Self::Type,
            "status" => Self::Status,
            "from" => Self::From,
            "to" => Self::To,
            "cumulativeGasUsed" => Self::CumulativeGasUsed,
            "effectiveGasPrice" => Self::EffectiveGasPrice,
            "gasUsed" => Self::Header(Field::GasUsed),
            "contractAddress" => Self::ContractAddress,
            "parentHash" => Self::Header(Field::ParentHash),
            "sha3Uncles" => Self::Header(Field::Sha3Uncles),
            "miner" => Self::Header(Field::Miner),
            "stateRoot" => Self::Header(Field::StateRoot),
            "transactionsRoot" => Self::Header(Field::TransactionsRoot),
            "receiptsRoot" => Self::Header(Field::ReceiptsRoot),
            "difficulty" => Self::Header(Field::Difficulty),
            "number" => Self::Header(Field::Number),
            "gasLimit" => Self::Header(Field::GasLimit),
            "timestamp" => Self::Header(Field::Timestamp),
            "extraData" => Self::Header(Field::ExtraData),
            "mixHash" => Self::Header(Field::MixHash),
            "nonce" => Self::Header(Field::Nonce),
            "baseFeePerGas" => Self::Header(Field::BaseFeePerGas),
            "withdrawalsRoot" => Self::Header(Field::WithdrawalsRoot),
            "blobGasUsed" => Self::Header(Field::BlobGasUsed),
            "excessBlobGas" => Self::Header(Field::ExcessBlobGas),
            "parentBeaconBlockRoot" => Self::Header(Field::ParentBeaconBlockRoot),
            "requestsHash" => Self::Header(Field::RequestsHash),
            "hash" => Self::Hash,
            "block" => Self::Block,
            "version" => Self::Version,
            "chain_id" => Self::ChainId,
            // The name of the class, in ethers 6.
            "_type" => return None,
            _ => return Self::of_any_spelling(name),
        })
    }

    fn of_any_spelling(name: &str) -> Option<Self> {
        let (mut plain, mut length) = ([0; 24], 0);
        for byte in name.bytes().filter(|byte| !matches!(byte, b'_' | b' ' | b'-' | 0x80..)) {
            *plain.get_mut(length)? = byte.to_ascii_lowercase();
            length += 1;
        }
        Some(match &plain[..length] {
            b"hash" => Self::Hash,
            b"blockhash" | b"evtblockhash" => Self::BlockHash,
            b"blocknumber" | b"blocknum" | b"blockno" | b"blockheight" | b"evtblocknumber" => {
                Self::BlockNumber
            }
            b"blocktimestamp" => Self::BlockTimestamp,
            b"chainid" => Self::ChainId,
            b"transactions" => Self::Transactions,
            b"transactioncount" => Self::TransactionCount,
            // Avalanche's C-Chain has both, and its L1s have the second.
            b"extdatahash" | b"blockgascost" => Self::OtherLayout,
            b"step" | b"aurastep" => Self::AuraStep,
            b"signature" | b"auraseal" => Self::AuraSignature,
            b"uncleshash" => Self::Uncles,
            b"author" => Self::Author,
            b"type" => Self::Type,
            b"status" => Self::Status,
            b"root" => Self::Root,
            b"cumulativegasused" => Self::CumulativeGasUsed,
            b"effectivegasprice" => Self::EffectiveGasPrice,
            b"from" => Self::From,
            b"to" => Self::To,
            b"depositnonce" => Self::DepositNonce,
            b"depositreceiptversion" => Self::DepositReceiptVersion,
            b"logs" => Self::Logs,
            b"transactionhash" | b"txhash" | b"txnhash" | b"evttxhash" => Self::TransactionHash,
            b"transactionindex"
            | b"txindex"
            | b"txposition"
            | b"transactionposition"
            | b"evttxindex" => Self::TransactionIndex,
            b"index" => Self::Index,
            b"logindex" | b"logidx" | b"eventindex" | b"evtindex" => Self::LogIndex,
            b"address" | b"logaddress" => Self::Address,
            b"contractaddress" | b"addresshash" | b"emitter" => Self::ContractAddress,
            b"firsttopic" => Self::Topic(0),
            b"secondtopic" => Self::Topic(1),
            b"thirdtopic" => Self::Topic(2),
            b"fourthtopic" => Self::Topic(3),
            b"topics" => Self::Topics,
            [b't', b'o', b'p', b'i', b'c', at @ b'0'..=b'3'] => Self::Topic(usize::from(at - b'0')),
            b"data" | b"logdata" => Self::Data,
            b"removed" => Self::Removed,
            b"version" => Self::Version,
            b"block" => Self::Block,
            b"receipts" => Self::Receipts,
            other => Self::Header(header_field(other)?),
        })
    }
}

fn header_field(plain: &[u8]) -> Option<Field> {
    Some(match plain {
        b"parenthash" => Field::ParentHash,
        b"sha3uncles" | b"ommershash" => Field::Sha3Uncles,
        b"miner" | b"beneficiary" => Field::Miner,
        b"stateroot" => Field::StateRoot,
        b"transactionsroot" => Field::TransactionsRoot,
        b"receiptsroot" => Field::ReceiptsRoot,
        b"logsbloom" => Field::LogsBloom,
        b"difficulty" => Field::Difficulty,
        b"number" => Field::Number,
        b"gaslimit" => Field::GasLimit,
        b"gasused" => Field::GasUsed,
        b"timestamp" => Field::Timestamp,
        b"extradata" => Field::ExtraData,
        b"mixhash" | b"prevrandao" => Field::MixHash,
        b"nonce" => Field::Nonce,
        b"basefeepergas" => Field::BaseFeePerGas,
        b"withdrawalsroot" => Field::WithdrawalsRoot,
        b"blobgasused" => Field::BlobGasUsed,
        b"excessblobgas" => Field::ExcessBlobGas,
        b"parentbeaconblockroot" => Field::ParentBeaconBlockRoot,
        b"requestshash" => Field::RequestsHash,
        b"blockaccesslisthash" => Field::BlockAccessListHash,
        b"slotnumber" => Field::SlotNumber,
        _ => return None,
    })
}

/// What a JSON object or a table's row describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Header,
    Receipt,
    /// As ethereum-etl exports them: of no use to any check.
    ReceiptWithoutLogs,
    Log,
}

impl Kind {
    pub(super) fn of(keys: &[Key]) -> Option<Self> {
        let any = |wanted: &[Key]| wanted.iter().any(|key| keys.contains(key));
        let of_a_transaction =
            any(&[Key::TransactionHash, Key::TransactionIndex, Key::CumulativeGasUsed]);
        let of_a_header =
            any(&[Field::ParentHash, Field::ReceiptsRoot, Field::ExtraData].map(Key::Header));
        let names_a_block = any(&[Key::Hash, Key::BlockHash]);
        let numbered = any(&[Key::Header(Field::Number), Key::BlockNumber]);
        let has_topics = any(&[Key::Topics, Key::Topic(0)])
            && (of_a_transaction || any(&[Key::Address, Key::ContractAddress, Key::LogIndex]));
        let is_log_key = any(&[Key::LogIndex]) && any(&[Key::BlockNumber, Key::BlockHash]);
        if any(&[Key::Logs]) && !of_a_header && (of_a_transaction || any(&[Key::LOGS_BLOOM])) {
            Some(Self::Receipt)
        } else if has_topics || is_log_key {
            Some(Self::Log)
        } else if of_a_transaction {
            any(&[Key::CumulativeGasUsed]).then_some(Self::ReceiptWithoutLogs)
        } else {
            let bloom = any(&[Key::LOGS_BLOOM]);
            (bloom || (numbered && names_a_block && of_a_header)).then_some(Self::Header)
        }
    }
}
