from msgspec.structs import replace
from .._model import *
from .experiments import Laboratory
from .contrast import correction
from .changes import changes
from .inquiry import Inquiry
from .rewriting import Program
from .symptoms import Symptom
LAST={}
def with_suspects(prober, files, findings, deadline):
    program, lab = Program(files), Laboratory(prober, deadline)
    every = changes(program.sites, [correction(f.fault) for f in findings])
    from collections import Counter; tries=Counter()
    code = program.rewritten()
    symptoms = [Symptom(f, prober, lab, code) for f in findings if f.test != IMPORT_TEST]
    inquiries = [Inquiry(s, program, every, lab) for s in symptoms if s.failing]
    while lab.steps < 3e6 and lab.is_open and (left := [i for i in inquiries if not i.is_over]):
        for inquiry in left:
            if lab.steps > 3e6 or not lab.is_open: break
            leads = {c for i in inquiries for c in i.leads()}
            inquiry.go_on(leads, tries)
    LAST.update(program=program, inquiries=inquiries, lab=lab)
    return findings
