package io.jfabric.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code -javaagent:fabric-agent.jar} starts. */
public final class Agent {
    /** Where the jar has all other classes, out of the sight of the program's class loader. */
    private static final String HIDDEN = "!/META-INF/jfabric/";

    private Agent() {}

    /** Installs the agent, or else says why it has not. The program starts either way. */
    public static void premain(@Nullable String options, Instrumentation jvm) {
        try {
            URL jar = Agent.class.getProtectionDomain().getCodeSource().getLocation();
            ClassLoader own = new URLClassLoader(
                    "jfabric",
                    new URL[] {
                        URI.create("jar:".concat(jar.toString()).concat(HIDDEN)).toURL()
                    },
                    ClassLoader.getPlatformClassLoader());
            Set<Module> module = Set.of(own.getUnnamedModule());
            jvm.redefineModule(
                    Object.class.getModule(),
                    Set.of(),
                    Map.of("sun.net", module),
                    Map.of("java.net", module, "sun.nio.ch", module),
                    Set.of(),
                    Map.of());
            own.loadClass("io.jfabric.agent.Installer")
                    .getMethod("install", String.class, Instrumentation.class)
                    .invoke(null, options == null ? "" : options, jvm);
        } catch (Exception | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            System.err.println("jfabric: the agent is off, and sockets stay as they are: " + cause);
        }
    }
}
