//! A module whose globals have been read, and whose bodies can be read from any thread.

use bumpalo::Bump;

use super::bitcode::{BitcodeIndex, Decoder, is_bitcode};
use super::text::{BodyParser, Index};
use crate::config::Config;
use crate::construct::Prototypes;
use crate::ir::metadata::{MdNode, Metadata, NodeId, SourceLocation};
use crate::ir::{Fault, Function, GlobalId, Module, Pos, Result, limits};
use crate::target::TargetOverride;

pub struct Program<'a> {
    pub module: Module<'a>,
    prototypes: Prototypes,
    /// Each input, after where it starts.
    inputs: Vec<(Pos, InputIndex<'a>)>,
}

enum InputIndex<'a> {
    Text(Box<Index<'a>>),
    Bitcode(Box<BitcodeIndex<'a>>),
}

impl<'a> InputIndex<'a> {
    /// Fills an empty module from the input that runs from `start` to the end of `source`.
    fn read(
        source: &'a [u8],
        start: Pos,
        target: TargetOverride,
        module: &mut Module<'a>,
    ) -> Result<(Self, Prototypes)> {
        let file = &source[start as usize..];
        if is_bitcode(file) {
            let (index, prototypes) = BitcodeIndex::read(file, start, target, module)?;
            return Ok((Self::Bitcode(Box::new(index)), prototypes));
        }
        module.source = source;
        let (index, prototypes) = Index::read(start, target, module)?;
        Ok((Self::Text(Box::new(index)), prototypes))
    }
}

impl<'a> Program<'a> {
    pub fn read(source: &'a [u8], target: TargetOverride) -> Result<Self> {
        if source.len() > limits::SOURCE_BYTES {
            return Err(Fault::unlocated(format!("the input is over the limit of {} bytes", limits::SOURCE_BYTES)));
        }
        let mut module = Module::default();
        let (index, prototypes) = InputIndex::read(source, 0, target, &mut module)?;
        Ok(Self { module, prototypes, inputs: vec![(0, index)] })
    }

    /// The number of the input that holds this place.
    fn input_at(&self, pos: Pos) -> usize {
        self.inputs.partition_point(|&(start, _)| start <= pos) - 1
    }

    fn metadata_of(&self, input: usize) -> &dyn Metadata {
        match &self.inputs[input].1 {
            InputIndex::Text(index) => &index.metadata,
            InputIndex::Bitcode(index) => &**index,
        }
    }

    /// Bitcode has no lines to show, so a fault in it is told its function and its line of the source.
    #[cold]
    pub fn explain(&self, fault: Fault) -> Fault {
        let place = fault.pos().and_then(|pos| match &self.inputs[self.input_at(pos)].1 {
            InputIndex::Bitcode(index) => index.describe(pos),
            InputIndex::Text(_) => None,
        });
        match place {
            Some(place) => fault.within(&place),
            None => fault,
        }
    }
}

impl Metadata for Program<'_> {
    fn node(&self, id: NodeId) -> Result<MdNode<'_>> {
        self.metadata_of(self.input_at(id)).node(id)
    }

    fn named(&self, name: &str) -> Result<Vec<NodeId>> {
        let lists = (0..self.inputs.len()).map(|input| self.metadata_of(input).named(name));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }

    fn location(&self, id: NodeId) -> Result<SourceLocation> {
        self.metadata_of(self.input_at(id)).location(id)
    }
}

/// One worker's way to the bodies. It keeps its buffers from one function to the next.
pub struct BodyReader<'p> {
    program: &'p Program<'p>,
    config: Config,
    /// For each input, once it is needed.
    readers: Vec<Option<InputReader<'p>>>,
}

enum InputReader<'p> {
    Text(Box<BodyParser<'p, 'p>>),
    Bitcode(Box<Decoder<'p, 'p>>),
}

impl<'p> BodyReader<'p> {
    pub fn new(program: &'p Program<'p>, config: &Config) -> Self {
        Self { program, config: config.clone(), readers: program.inputs.iter().map(|_| None).collect() }
    }

    /// Leaves in `f` the definition of `id`, verified and with its blocks in order.
    pub fn read(&mut self, id: GlobalId, f: &mut Function, arena: &Bump) -> Result<()> {
        let (Program { module, prototypes, inputs }, config) = (self.program, &self.config);
        let input = self.program.input_at(module[id].pos);
        let reader = self.readers[input].get_or_insert_with(|| match &inputs[input].1 {
            InputIndex::Text(index) => InputReader::Text(Box::new(BodyParser::new(index, module, prototypes, config))),
            InputIndex::Bitcode(index) => {
                InputReader::Bitcode(Box::new(Decoder::new(index, module, prototypes, config)))
            }
        });
        match reader {
            InputReader::Text(parser) => parser.parse(id, f, arena),
            InputReader::Bitcode(decoder) => decoder.decode(id, f, arena),
        }
    }
}
