//! Plants faults in real machine code, and expects the machine verifier and the allocation checker to find each.

use bumpalo::Bump;
use cranelift_entity::EntityRef;

use super::pass::Run;
use super::pipeline::PASSES;
use crate::config::Config;
use crate::ir::Context;
use crate::x86::{Class, Code, Constraint, Exit, Form, InstId, Location, MachFunction, Operand, PReg, RegSet, VReg};
use crate::{lower, machine_verifier, regalloc, stackify};

/// More values live through the loop, and across its call, than there are registers.
const PROGRAM: &str = r#"
declare i32 @step(i32)
declare x86_fp80 @long()
define i32 @f(i32 %n, i32 %d, i64 %wide, ptr %p, double %x) "target-cpu"="pentium4" {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %c, %loop ]
  %c = phi i32 [ 3, %entry ], [ %e, %loop ]
  %e = phi i32 [ 4, %entry ], [ %g, %loop ]
  %g = phi i32 [ 5, %entry ], [ %h, %loop ]
  %h = phi i32 [ 6, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %called = call i32 @step(i32 %a)
  %quotient = sdiv i32 %called, %d
  %next = xor i32 %quotient, %a
  %more = add i64 %sum, %wide
  store volatile i64 %more, ptr %p
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %square = fmul double %x, %x
  store double %square, ptr %p
  %long = call x86_fp80 @long()
  store volatile x86_fp80 %long, ptr %p
  ret i32 %next
}"#;

/// Shows `test` the function as lowered and as allocated, at each level.
fn with_code(test: impl Fn(&MachFunction, &MachFunction, &Context)) {
    for optimize in [false, true] {
        let outcome = super::with_parsed(PROGRAM.as_bytes(), "test", |module, functions| {
            let mut f = functions.last().expect("there is one").clone();
            let config = Config { optimize, ..Config::default() };
            let config = &Config { features: module.features(&config, &f.attrs), ..config };
            let cx = &Context { module, config, arena: &Bump::new(), stats: None, lineage: None };
            for pass in PASSES {
                if let (Run::Ir(run), true) = (&pass.run, pass.applies(&f, config)) {
                    run(&mut f, cx)?;
                }
            }
            let mut lowered = MachFunction::default();
            lower::run(&f, cx, &mut lowered)?;
            machine_verifier::run(&lowered, false, cx)?;
            let mut allocated = lowered.clone();
            regalloc::Allocator::default().run(&mut allocated, cx)?;
            machine_verifier::run(&allocated, true, cx)?;
            assert_eq!(regalloc::check_allocation(&lowered, &allocated, cx.arena), Ok(()));
            test(&lowered, &allocated, cx);
            Ok(())
        });
        assert!(outcome.is_ok(), "the code is sound until a fault is planted");
    }
}

fn verifier_finds(is_allocated: bool, rule: &str, plant: impl Fn(&mut MachFunction)) {
    with_code(|lowered, allocated, cx| {
        let mut m = if is_allocated { allocated } else { lowered }.clone();
        if is_allocated {
            assert!(stackify::run(&mut m, cx).is_ok() && machine_verifier::run(&m, true, cx).is_ok());
        }
        plant(&mut m);
        let fault = machine_verifier::run(&m, is_allocated, cx).expect_err(rule);
        assert!(fault.message().contains(rule), "{}", fault.message());
    });
}

fn find(m: &MachFunction, code: Code) -> InstId {
    *m.code.iter().find(|&&inst| m.insts[inst].template.code == code).unwrap_or_else(|| panic!("no {code:?}"))
}

fn operand(m: &mut MachFunction, code: Code, index: usize) -> &mut Operand {
    let operands = m.insts[find(m, code)].operands;
    &mut m.operands[operands][index]
}

fn insert_before(m: &mut MachFunction, host: InstId, new: InstId) {
    let position = m.code.iter().position(|&inst| inst == host).expect("it is in the code");
    m.insert(&[(position as u32, new)]);
}

fn zero(m: &mut MachFunction) -> InstId {
    let vreg = m.new_vreg(Class::Int);
    m.build(Form::Zero, Code::INVALID, None).def(vreg).id
}

#[test]
fn values_are_defined_once_and_before_their_uses() {
    verifier_finds(false, "where it is not defined", |m| {
        operand(m, Code::Cdq, 0).vreg = operand(m, Code::Xor_r32_rm32, 1).vreg;
    });
    verifier_finds(false, "a second time", |m| {
        operand(m, Code::Xor_r32_rm32, 1).vreg = operand(m, Code::Xor_r32_rm32, 0).vreg;
    });
}

#[test]
fn classes_agree() {
    verifier_finds(false, "defined in another class", |m| {
        let factor = operand(m, Code::Mulsd_xmm_xmmm64, 2);
        factor.vreg = VReg::with_class(factor.vreg.index() as u32, Class::Int);
    });
    verifier_finds(false, "no register of its class", |m| {
        operand(m, Code::Mulsd_xmm_xmmm64, 0).constraint = Constraint::Byte;
    });
    verifier_finds(true, "cannot be encoded", |m| {
        let multiply = find(m, Code::Mulsd_xmm_xmmm64);
        m.insts[multiply].template.code = Code::Imul_r32_rm32;
    });
}

#[test]
fn operands_tell_the_truth() {
    verifier_finds(false, "clobbers the register", |m| {
        let divide = find(m, Code::Idiv_rm32);
        m.insts[divide].clobbers = RegSet::CALLER_SAVED;
    });
    verifier_finds(true, "may not have", |m| operand(m, Code::Idiv_rm32, 1).location = Location::Reg(PReg::ESI));
    verifier_finds(true, "which is no result", |m| {
        let divide = find(m, Code::Idiv_rm32);
        m.insts[divide].operands = m.insts[divide].operands.slice(0..3);
    });
    verifier_finds(true, "which is no input", |m| {
        let divide = find(m, Code::Idiv_rm32);
        m.insts[divide].operands = m.operands.retain(m.insts[divide].operands, |it| {
            it.is_def() || it.constraint.allows_memory() || it.constraint == Constraint::Reg
        });
    });
}

#[test]
fn nothing_parts_flags_from_their_reader() {
    verifier_finds(false, "reads a flag that nothing has computed", |m| {
        let (carry, zero) = (find(m, Code::Adc_r32_rm32), zero(m));
        insert_before(m, carry, zero);
    });
    verifier_finds(false, "changes the flags of a compare", |m| {
        let block = m.blocks.values().find(|block| matches!(block.exit, Exit::Branch(_))).expect("the loop has one");
        let (position, zero) = (block.code.end - 1, zero(m));
        m.insert(&[(position, zero)]);
        m.code.swap(position as usize, position as usize + 1);
    });
}

#[test]
fn the_stack_is_balanced() {
    let set_form = |m: &mut MachFunction, old: Form, new: Form| {
        m.insts.values_mut().filter(|inst| inst.form == old).for_each(|inst| inst.form = new);
    };
    verifier_finds(false, "left on the stack", |m| set_form(m, Form::StackTo(0), Form::Nop));
    verifier_finds(false, "misaligned", |m| set_form(m, Form::StackTo(12), Form::StackTo(8)));
    verifier_finds(false, "pops more than was pushed", |m| set_form(m, Form::Call(0), Form::Call(32)));
}

#[test]
fn the_x87_stack_is_balanced() {
    let add = |m: &mut MachFunction, code: Code, host: Code| {
        let (new, host) = (m.build(Form::Plain, code, None).id, find(m, host));
        insert_before(m, host, new);
    };
    verifier_finds(true, "stray values on the x87", |m| add(m, Code::Fldz, Code::Retnd));
    verifier_finds(true, "pops an empty x87 stack", |m| add(m, Code::Fcompp, Code::Fstp_m80fp));
    verifier_finds(true, "values on the x87, where", |m| add(m, Code::Fldz, Code::Cdq));
    verifier_finds(true, "overflows the x87", |m| (0..8).for_each(|_| add(m, Code::Fldz, Code::Fstp_m80fp)));
}

fn reloads(m: &MachFunction, lowered: &MachFunction) -> Vec<InstId> {
    let is_reload = |&inst: &InstId| matches!(m.copy(inst), Some((Location::Reg(_), Location::Frame(_))));
    m.code.iter().copied().filter(|&inst| !lowered.insts.is_valid(inst)).filter(is_reload).collect()
}

#[test]
fn each_reload_reads_its_own_value() {
    with_code(|lowered, allocated, cx| {
        let reloads = reloads(allocated, lowered);
        assert!(reloads.len() >= 3);
        for reload in reloads {
            let Some((to, Location::Frame(right))) = allocated.copy(reload) else {
                unreachable!("it was found as one")
            };
            let class = allocated.operands_of(reload)[0].vreg.class();
            let mut found = 0;
            for wrong in allocated.frame.keys().filter(|&slot| slot != right) {
                let mut m = allocated.clone();
                let planted = m.build_move(class, to, Location::Frame(wrong));
                m.code.iter_mut().filter(|inst| **inst == reload).for_each(|inst| *inst = planted);
                found += usize::from(regalloc::check_allocation(lowered, &m, cx.arena).is_err());
            }
            // A parameter and its argument may each have the value in a slot of their own.
            assert!(found + 2 >= allocated.frame.len(), "{}", allocated.print(cx.module));
        }
    });
}

#[test]
fn no_spill_can_be_left_out() {
    with_code(|lowered, allocated, cx| {
        let is_needed =
            |inst| !lowered.insts.is_valid(inst) && matches!(allocated.copy(inst), Some((Location::Frame(_), _)));
        let moves: Vec<_> = (0..allocated.code.len()).filter(|&at| is_needed(allocated.code[at])).collect();
        assert!(moves.len() >= 2);
        for position in moves {
            let mut m = allocated.clone();
            m.code[position] = m.build_move(Class::Int, Location::Reg(PReg::EAX), Location::Reg(PReg::EAX));
            assert!(regalloc::check_allocation(lowered, &m, cx.arena).is_err(), "{position}: {}", m.print(cx.module));
        }
    });
}

#[test]
fn no_value_survives_a_clobber() {
    with_code(|lowered, allocated, cx| {
        let mut m = allocated.clone();
        let divide = find(&m, Code::Idiv_rm32);
        m.insts[divide].clobbers = RegSet::ALL.without(PReg::EAX).without(PReg::EDX);
        let cdq = find(&m, Code::Cdq);
        m.insts[cdq].clobbers = RegSet::ALL.without(PReg::EDX);
        assert!(regalloc::check_allocation(lowered, &m, cx.arena).is_err());
    });
}
