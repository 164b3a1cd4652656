package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.Fabric;
import io.jfabric.FailedCompletion;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.spi.Provider;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** shm with one deliberate fault, which its fabric's name chooses. It answers only when it is asked for by name. */
public final class BrokenProvider implements Provider {
    enum Fault {
        NONE,
        REORDERS,
        DROPS,
        COMPLETES_EARLY,
        IGNORES_BOUNDS
    }

    @Override
    public String name() {
        return "broken";
    }

    @Override
    public List<Info> getInfo(Hints hints) {
        if (!hints.providerName().orElse("").equals(name())) {
            return List.of();
        }
        Info real = Fabric.require(hints.provider("shm").fabric("shm"));
        Info.Builder copy = Info.builder(new Opener(real), hints.fabricName().orElseThrow(), real.domainName())
                .capabilities(real.capabilities())
                .ordering(real.ordering())
                .threading(real.threading());
        Stream.of(Limit.values()).forEach(limit -> copy.limit(limit, real.limit(limit)));
        return List.of(copy.build());
    }

    @Override
    public Domain open(Info info) {
        throw new AssertionError("each answer has its own opener");
    }

    private record Opener(Info real) implements Provider {
        @Override
        public String name() {
            return "broken";
        }

        @Override
        public List<Info> getInfo(Hints hints) {
            return List.of();
        }

        @Override
        public Domain open(Info info) {
            return (Domain) new Saboteur(Fault.valueOf(info.fabricName()), Domain.open(real)).as(Domain.class);
        }
    }

    private static final class Saboteur implements InvocationHandler {
        private final Fault fault;
        private final Object real;
        private Transfer heldBack;
        private int entries;

        Saboteur(Fault fault, Object real) {
            this.fault = fault;
            this.real = real;
        }

        Object as(Class<?> type) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this);
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
            Object[] arguments = given == null ? new Object[0] : given;
            Arrays.setAll(
                    arguments,
                    i -> Proxy.isProxyClass(arguments[i].getClass())
                            ? ((Saboteur) Proxy.getInvocationHandler(arguments[i])).real
                            : arguments[i]);
            if (arguments.length == 1
                    && arguments[0] instanceof Transfer transfer
                    && tamper(method.getName(), transfer)) {
                return true;
            }
            if (fault == Fault.DROPS && method.getName().equals("poll")) {
                arguments[0] = dropping((CompletionHandler) arguments[0]);
            }
            try {
                Object result = method.invoke(real, arguments);
                boolean wraps = List.of(EndpointBuilder.class, Endpoint.class, CompletionQueue.class)
                        .contains(method.getReturnType());
                return wraps ? new Saboteur(fault, result).as(method.getReturnType()) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }

        /** Changes a post, and tells whether it has been dealt with. */
        private boolean tamper(String post, Transfer transfer) {
            if (fault == Fault.COMPLETES_EARLY) {
                transfer.level(CompletionLevel.INJECT);
            } else if (fault == Fault.IGNORES_BOUNDS && post.equals("tryReceive")) {
                Memory memory = transfer.buffers().get(0);
                long end = transfer.buffers().byteOffset(0) + transfer.byteCount();
                transfer.add(memory, end, memory.byteSize() - end);
            } else if (fault == Fault.REORDERS && post.equals("trySend")) {
                if (heldBack != null) {
                    assertThat(((Endpoint) real).trySend(transfer) && ((Endpoint) real).trySend(heldBack))
                            .isTrue();
                }
                heldBack = heldBack == null ? transfer : null;
                return true;
            }
            return false;
        }

        private CompletionHandler dropping(CompletionHandler handler) {
            return new CompletionHandler() {
                @Override
                public void onCompletion(Completion completion) {
                    if (++entries != 70) {
                        handler.onCompletion(completion);
                    }
                }

                @Override
                public void onError(FailedCompletion failure) {
                    handler.onError(failure);
                }
            };
        }
    }
}
