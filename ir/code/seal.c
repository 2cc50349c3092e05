#include "ir/code/seal.h"

#include "ir/code/body.h"
#include "ir/code/verify.h"

void ir_seal(IrSealer *sealer, IrModule *module, IrFunction *function)
{
    if (ir_verify_function(module, function))
        return;
    while (sealer->text_numbers.count <= module->texts.count)
        VECTOR_PUSH(sealer->body.heap, &sealer->text_numbers, 0);
    sealer->body.buffer.count = 0;
    ir_write_body(&sealer->body, module, function, sealer->text_numbers.items);
    function->length = function->code.count;
    function->loops = ir_has_loop(sealer->body.heap, function);
    function->body = slice_copy(module->heap, buffer_slice(&sealer->body.buffer));
    VECTOR_EACH (const IrInstruction, instruction, &function->code) {
        if (ir_appends_to_variable(instruction))
            module->variables.items[instruction->operands[0].index].appended = true;
        heap_free(module->heap, instruction->operands, instruction->operand_count * sizeof(IrOperand));
    }
    VECTOR_FREE(module->heap, &function->code);
}
