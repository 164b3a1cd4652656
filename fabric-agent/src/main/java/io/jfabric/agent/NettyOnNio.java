package io.jfabric.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has every copy of Netty choose NIO, by the system property that Netty has for that. Shading renames the property as it
 * renames the classes, so a copy's class names give its name. No class is changed.
 */
final class NettyOnNio implements ClassFileTransformer {
    private static final List<String> NATIVE_TRANSPORTS = List.of("channel/epoll/Epoll", "channel/uring/IoUring");

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> type,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        for (String transport : NATIVE_TRANSPORTS) {
            if (name != null && name.endsWith(transport)) {
                String prefix =
                        name.substring(0, name.length() - transport.length()).replace('/', '.');
                System.setProperty(prefix.concat("transport.noNative"), "true");
            }
        }
        return null;
    }
}
