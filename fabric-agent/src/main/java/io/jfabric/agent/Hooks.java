package io.jfabric.agent;

import static java.lang.constant.ConstantDescs.CD_Long;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_long;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.net.SocketImpl;
import java.nio.channels.spi.SelectorProvider;
import java.security.ProtectionDomain;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The three methods of the JDK that the agent changes. They find what to call in the fields of one added class.
 *
 * <ul>
 *   <li>{@code SelectorProvider.provider} returns ours. The system property for that is read too early, if another agent
 *       has opened a selector.
 *   <li>{@code SocketImpl.createPlatformSocketImpl} wraps its result. A {@code SocketImplFactory} would go round SOCKS, and
 *       leave none for the program to set.
 *   <li>{@code FileChannelImpl.transferTo} gives our channels their {@code sendfile} back.
 * </ul>
 */
final class Hooks implements ClassFileTransformer {
    private static final ClassDesc HOLDER = ClassDesc.of("sun.nio.ch.JfabricHooks");
    private static final ClassDesc FUNCTION = ClassDesc.of(Function.class.getName());
    private static final ClassDesc PROVIDER = ClassDesc.of(SelectorProvider.class.getName());
    private static final ClassDesc SOCKET_IMPL = ClassDesc.of(SocketImpl.class.getName());

    private final Class<?> fileChannel;

    /** The JVM ignores what a transformer throws. */
    private @Nullable RuntimeException failure;

    private Hooks(Class<?> fileChannel) {
        this.fileChannel = fileChannel;
    }

    static void install(
            Instrumentation jvm,
            SelectorProvider provider,
            Function<Object, Object> sockets,
            Function<Object, @Nullable Object> transfers)
            throws ReflectiveOperationException, UnmodifiableClassException {
        Hooks hooks = new Hooks(Class.forName("sun.nio.ch.FileChannelImpl"));
        int flags = ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC;
        Class<?> holder = MethodHandles.privateLookupIn(hooks.fileChannel, MethodHandles.lookup())
                .defineClass(ClassFile.of()
                        .build(
                                HOLDER,
                                type -> type.withFlags(ClassFile.ACC_PUBLIC)
                                        .withField("provider", PROVIDER, flags)
                                        .withField("sockets", FUNCTION, flags)
                                        .withField("transfers", FUNCTION, flags)));
        holder.getField("provider").set(null, provider);
        holder.getField("sockets").set(null, sockets);
        holder.getField("transfers").set(null, transfers);

        Class<?>[] changed = {SelectorProvider.class, SocketImpl.class, hooks.fileChannel};
        jvm.addTransformer(hooks, true); // and it stays, since another agent may have these classes transformed again
        jvm.retransformClasses(changed);
        if (hooks.failure != null) {
            jvm.removeTransformer(hooks);
            jvm.retransformClasses(changed);
            throw hooks.failure;
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> type,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        try {
            if (type == SelectorProvider.class) {
                return change(
                        bytes, "provider", beforeReturn(code -> code.pop().getstatic(HOLDER, "provider", PROVIDER)));
            }
            if (type == SocketImpl.class) {
                return change(
                        bytes,
                        "createPlatformSocketImpl",
                        beforeReturn(code -> call(code, "sockets").checkcast(SOCKET_IMPL)));
            }
            return fileChannel.equals(type) ? change(bytes, "transferTo", new OfferTransfer()) : null;
        } catch (RuntimeException e) {
            failure = e;
            return null;
        }
    }

    private static byte[] change(byte[] bytes, String method, CodeTransform transform) {
        return ClassFile.of()
                .transformClass(
                        ClassFile.of().parse(bytes),
                        ClassTransform.transformingMethodBodies(
                                candidate -> candidate.methodName().equalsString(method), transform));
    }

    private static CodeTransform beforeReturn(Consumer<CodeBuilder> addition) {
        return (code, element) -> {
            if (element instanceof ReturnInstruction) {
                addition.accept(code);
            }
            code.with(element);
        };
    }

    /** Replaces the object on the stack with what a hook makes of it. */
    private static CodeBuilder call(CodeBuilder code, String hook) {
        return code.getstatic(HOLDER, hook, FUNCTION)
                .swap()
                .invokeinterface(FUNCTION, "apply", MethodTypeDesc.of(CD_Object, CD_Object));
    }

    /** Starts {@code transferTo} with a call of the hook, and returns its result if it has one. */
    private static final class OfferTransfer implements CodeTransform {
        @Override
        public void atStart(CodeBuilder code) {
            MethodTypeDesc boxing = MethodTypeDesc.of(CD_Long, CD_long);
            code.iconst_4().anewarray(CD_Object);
            code.dup().iconst_0().aload(code.receiverSlot()).aastore();
            code.dup()
                    .iconst_1()
                    .lload(code.parameterSlot(0))
                    .invokestatic(CD_Long, "valueOf", boxing)
                    .aastore();
            code.dup()
                    .iconst_2()
                    .lload(code.parameterSlot(1))
                    .invokestatic(CD_Long, "valueOf", boxing)
                    .aastore();
            code.dup().iconst_3().aload(code.parameterSlot(2)).aastore();
            Label notOurs = code.newLabel();
            call(code, "transfers").dup().ifnull(notOurs);
            code.checkcast(CD_Long)
                    .invokevirtual(CD_Long, "longValue", MethodTypeDesc.of(CD_long))
                    .lreturn();
            code.labelBinding(notOurs).pop();
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            code.with(element);
        }
    }
}
