package io.jfabric.runtime.launch;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds out whether a resource is being closed because of an exception, which Java does not tell it. A launcher must hear of a good end
 * within {@code close}, since the process may halt straight afterwards, and MPICH's takes no word back.
 *
 * <p>The compilers give {@code try} and {@code finally} a second copy of their closing code for exceptions, which ends by throwing the
 * stored exception again. So it is enough to look at the instructions after each call on the stack.
 */
public final class Unwinding {
    /** Enough for a job that is closed by the {@code close} of something else. */
    private static final int FRAMES = 6;

    private Unwinding() {}

    /** Tells whether one of the nearest callers will rethrow an exception when its call returns. A class that cannot be read says no. */
    public static boolean isUnderWay() {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.skip(2).limit(FRAMES).anyMatch(Unwinding::rethrows));
    }

    private static boolean rethrows(StackWalker.StackFrame frame) {
        try (InputStream file = frame.getDeclaringClass()
                .getResourceAsStream("/" + frame.getClassName().replace('.', '/') + ".class")) {
            return file != null
                    && ClassFile.of().parse(file.readAllBytes()).methods().stream()
                            .filter(method -> method.methodName().equalsString(frame.getMethodName())
                                    && method.methodType().equalsString(frame.getDescriptor()))
                            .flatMap(method -> method.findAttribute(Attributes.code()).stream())
                            .anyMatch(code -> rethrowsAfter(code, frame.getByteCodeIndex()));
        } catch (IOException | IllegalArgumentException unreadable) {
            return false;
        }
    }

    private static boolean rethrowsAfter(CodeAttribute code, int call) {
        Map<Integer, Instruction> byOffset = new HashMap<>();
        int offset = 0;
        for (CodeElement element : code) {
            if (element instanceof Instruction instruction) {
                byOffset.put(offset, instruction);
                offset += instruction.sizeInBytes();
            }
        }
        if (!(byOffset.get(call) instanceof InvokeInstruction invoke)) {
            return false;
        }
        int next = call + invoke.sizeInBytes();
        if (byOffset.get(next) instanceof BranchInstruction jump && jump.opcode() == Opcode.GOTO) {
            next = code.labelToBci(jump.target());
        }
        return byOffset.get(next) instanceof LoadInstruction load
                && byOffset.get(next + load.sizeInBytes()) instanceof ThrowInstruction;
    }
}
