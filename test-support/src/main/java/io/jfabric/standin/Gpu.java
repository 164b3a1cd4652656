package io.jfabric.standin;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** The GPU drivers that tests run on: the real CUDA driver on a machine that has one, and otherwise stand-ins. */
public enum Gpu {
    /** CUDA's driver API. */
    CUDA("cuda", "libcuda.so.1", "cuda.h"),
    /** Level Zero. */
    LEVEL_ZERO("ze", "libze_loader.so.1", "level_zero/ze_api.h");

    /** Where the stand-ins are built, under the module whose tests run. */
    public static final Path DIRECTORY = Path.of("target", "stand-ins").toAbsolutePath();

    private static final Set<Gpu> BUILT = EnumSet.noneOf(Gpu.class);

    private final String interfaceName;
    private final String library;
    private final String header;

    Gpu(String interfaceName, String library, String header) {
        this.interfaceName = interfaceName;
        this.library = library;
        this.header = header;
    }

    /** Makes this process and its children load the stand-in, unless the driver is real, and returns its name. */
    public String install() {
        synchronized (BUILT) {
            if (isStandIn() && !BUILT.contains(this)) {
                String include = Toolchain.includeOption(header);
                String[] sources = {"device.h", "device.c", interfaceName + ".c"};
                String inputs =
                        include + Stream.of(sources).map(Toolchain::textOf).toList();
                Toolchain.buildOnce(DIRECTORY, interfaceName, inputs, () -> {
                    Toolchain.unpack(DIRECTORY, sources);
                    Toolchain.compile(
                            "",
                            include,
                            "-O1",
                            "-shared",
                            "-fPIC",
                            "-pthread",
                            "-Wl,-Bsymbolic",
                            "-o",
                            DIRECTORY.resolve(library).toString(),
                            DIRECTORY.resolve("device.c").toString(),
                            DIRECTORY.resolve(interfaceName + ".c").toString());
                });
                System.setProperty("jna.library.path", DIRECTORY.toString());
                BUILT.add(this);
            }
        }
        return interfaceName;
    }

    /** Installs the driver for tests that run without it too. Where the tools are required, a lack of them fails. */
    public void installIfPossible() {
        try {
            install();
        } catch (TestAbortedException noTools) {
            // the tests then find no device
        }
    }

    /** Tells whether tests run on the stand-in. */
    public boolean isStandIn() {
        return this != CUDA || !Files.exists(Path.of("/dev/nvidiactl"));
    }

    /** Returns the driver's header. */
    public String header() {
        return header;
    }

    /** Calls the driver as an application would, and fails unless that succeeds. */
    public void call(String name, Object... arguments) {
        int status = function(name).invokeInt(arguments);
        if (status != 0) {
            throw new AssertionError(name + " returned " + status);
        }
    }

    /** Returns one of the stand-in's counts, which {@code device.h} lists. */
    public long count(String name) {
        return function("stand_in_count").invokeLong(new Object[] {name});
    }

    private Function function(String name) {
        return NativeLibrary.getInstance(library).getFunction(name);
    }

    /** Calls {@code cuMemcpyHtoD} on the first GPU, which may return before the bytes are there. */
    public static void copyAsApplication(long pointer, byte[] bytes) {
        long[] context = new long[1];
        CUDA.call("cuDevicePrimaryCtxRetain", context, 0);
        CUDA.call("cuCtxPushCurrent_v2", context[0]);
        CUDA.call("cuMemcpyHtoD_v2", pointer, bytes, (long) bytes.length);
        CUDA.call("cuCtxPopCurrent_v2", (Object) context);
    }
}
