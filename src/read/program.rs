//! A module whose globals have been read, and whose bodies can be read from any thread.

use bumpalo::Bump;

use super::bitcode::{BitcodeIndex, Decoder, is_bitcode};
use super::text::{BodyParser, Index};
use super::{Sources, link};
use crate::config::Config;
use crate::construct::{self, Prototypes};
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
    /// Fills an empty module from the input of this number.
    fn read(
        sources: &'a Sources,
        input: usize,
        target: TargetOverride,
        config: &Config,
        module: &mut Module<'a>,
    ) -> Result<(Self, Prototypes)> {
        let range = sources.range(input);
        let (source, start) = (&sources.bytes()[..range.end], range.start as Pos);
        let file = &source[range];
        if is_bitcode(file) {
            let (index, prototypes) = BitcodeIndex::read(file, start, target, module)?;
            return Ok((Self::Bitcode(Box::new(index)), prototypes));
        }
        module.source = source;
        let (index, prototypes) = Index::read(start, target, config, &sources.names, module)?;
        Ok((Self::Text(Box::new(index)), prototypes))
    }

    fn metadata(&self) -> &dyn Metadata {
        match self {
            Self::Text(index) => &index.metadata,
            Self::Bitcode(index) => &**index,
        }
    }
}

impl<'a> Program<'a> {
    pub fn read(sources: &'a Sources, target: TargetOverride, config: &Config) -> Result<Self> {
        if sources.bytes().len() > limits::SOURCE_BYTES {
            return Err(Fault::unlocated(format!("the input is over the limit of {} bytes", limits::SOURCE_BYTES)));
        } else if sources.count() > 1 {
            return Self::link(sources, target, config);
        }
        let mut module = Module::default();
        let (index, prototypes) = InputIndex::read(sources, 0, target, config, &mut module)?;
        Ok(Self { module, prototypes, inputs: vec![(0, index)] })
    }

    fn link(sources: &'a Sources, target: TargetOverride, config: &Config) -> Result<Self> {
        let (mut linked, mut modules, mut inputs) = (Module::default(), Vec::new(), Vec::new());
        for input in 0..sources.count() {
            let (mut module, start, layout) =
                (Module::default(), sources.range(input).start as Pos, linked.types.layout);
            // One table of types goes from input to input.
            std::mem::swap(&mut module.types, &mut linked.types);
            let read = InputIndex::read(sources, input, target, config, &mut module);
            let (index, prototypes) = read.map_err(|fault| Fault::at(fault.pos().unwrap_or(start), fault.message()))?;
            std::mem::swap(&mut module.types, &mut linked.types);
            if inputs.is_empty() {
                (linked.system, linked.source_filename) = (module.system, module.source_filename.clone());
            } else if linked.system.triple != module.system.triple || linked.types.layout != layout {
                let message = "this input is for another target, or has another data layout, than the first";
                return Err(Fault::at(start, message));
            }
            if matches!(index, InputIndex::Text(_)) {
                linked.source = module.source;
            }
            modules.push((module, prototypes));
            inputs.push((start, index));
        }
        let metadata: Vec<_> = inputs.iter().map(|(_, index)| index.metadata()).collect();
        construct::read_module_flags(&mut linked, &metadata)?;
        let (prototypes, renumberings) = link::link(&mut modules, &mut linked)?;
        for (((_, index), (module, _)), ids) in inputs.iter_mut().zip(modules).zip(&renumberings) {
            match index {
                InputIndex::Text(index) => index.renumber(module.by_name, ids),
                InputIndex::Bitcode(index) => index.renumber(ids),
            }
        }
        Ok(Self { module: linked, prototypes, inputs })
    }

    /// The number of the input that holds this place.
    fn input_at(&self, pos: Pos) -> usize {
        self.inputs.partition_point(|&(start, _)| start <= pos) - 1
    }

    pub fn is_bitcode_at(&self, pos: Pos) -> bool {
        matches!(self.inputs[self.input_at(pos)].1, InputIndex::Bitcode(_))
    }

    fn metadata_at(&self, id: NodeId) -> &dyn Metadata {
        self.inputs[self.input_at(id)].1.metadata()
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
        self.metadata_at(id).node(id)
    }

    fn named(&self, name: &str) -> Result<Vec<NodeId>> {
        let lists = self.inputs.iter().map(|(_, index)| index.metadata().named(name));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }

    fn location(&self, id: NodeId) -> Result<SourceLocation> {
        self.metadata_at(id).location(id)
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
