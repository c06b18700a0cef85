from msgspec.structs import replace
from .._model import *
from .experiments import Laboratory
from .contrast import correction
from .inquiry import Inquiry
from .rewriting import Program
from .symptoms import Symptom
LAST={}
def with_suspects(prober, files, findings, deadline):
    program, lab = Program(files, [correction(f.fault) for f in findings]), Laboratory(prober, deadline)
    code = program.rewritten()
    symptoms = [Symptom(f, prober, lab, code) for f in findings if f.test != IMPORT_TEST]
    inquiries = [Inquiry(s, program, lab) for s in symptoms if s.failing]
    while lab.steps < 4e6 and lab.is_open and (left := [i for i in inquiries if not i.is_over]):
        for inquiry in left:
            if lab.steps > 4e6 or not lab.is_open: break
            leads = {c: None for i in inquiries for c, s in i.scores.items() if s > .7}
            inquiry.go_on(list(leads))
    LAST.update(program=program, inquiries=inquiries, lab=lab)
    return findings
