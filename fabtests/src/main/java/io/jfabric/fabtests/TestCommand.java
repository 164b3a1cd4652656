package io.jfabric.fabtests;

import io.jfabric.DeviceId;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Threading;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.measure.Dialect;
import io.jfabric.fabtests.measure.FabtestsPairing;
import io.jfabric.fabtests.measure.MemoryKind;
import io.jfabric.fabtests.measure.OwnPairing;
import io.jfabric.fabtests.measure.Plan;
import io.jfabric.fabtests.measure.RmaOperation;
import io.jfabric.fabtests.measure.TestKind;
import io.jfabric.fabtests.report.Format;
import io.jfabric.fabtests.report.Report;
import io.jfabric.hmem.Hmem;
import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.spi.Setting;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** One side of a timed test. */
final class TestCommand extends Subcommand implements Runnable {
    private static final int MAX_WINDOW = 1 << 16;
    private static final int MAX_THREADS = 1024;

    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Mixin
    ControlOptions control = new ControlOptions();

    @Option(
            names = "-S",
            paramLabel = "SIZES",
            description = "N, l:A,B, r:FROM,STEP,TO or all (0 B to 8 MiB). A size may be written 4k, 1M or 2g.")
    String sizes;

    @Option(names = "-I", paramLabel = "N", description = "Timed transfers; in a ping-pong, round trips.")
    @Nullable
    Long iterations;

    @Option(names = "-w", paramLabel = "N", description = "Warm-up transfers (default: until the compiler settles).")
    @Nullable
    Long warmUp;

    @Option(names = "-W", paramLabel = "N", description = "Transfers between acknowledgements (default: 64).")
    int window = 64;

    @Option(names = "-v", description = "Check every byte, with a pattern that changes for each transfer.")
    boolean verify;

    @Option(names = "-j", paramLabel = "SIZE", description = "Inject up to this size (default: the provider's limit).")
    @Nullable
    String injectSize;

    @Option(names = "-U", description = "Ask for delivery-complete, and inject nothing.")
    boolean deliveryComplete;

    @Option(names = "-o", paramLabel = "OPERATION", description = "For RMA: write (the default), writedata or read.")
    RmaOperation operation = RmaOperation.WRITE;

    @Option(names = "-n", paramLabel = "N", description = "For rdm_bw_mt: the threads on each side (default: 2).")
    int threads = 2;

    @Option(
            names = "--memory",
            paramLabel = "KIND",
            description = "native (the default), heap, or shared: from Domain.allocate.")
    MemoryKind memory = MemoryKind.NATIVE;

    @Option(names = "-D", paramLabel = "INTERFACE", description = "Use device memory: cuda or ze.")
    @Nullable
    String deviceInterface;

    @Option(names = "-i", paramLabel = "N", description = "The device's number (default: 0).")
    int deviceIndex;

    @Option(names = "--threading", paramLabel = "LEVEL", description = "domain (the default) or safe.")
    Threading threading = Threading.DOMAIN;

    @Option(
            names = "--pin-core",
            paramLabel = "N",
            description = "Pin the measuring thread. With --pair, the second process takes core N+1.")
    @Nullable
    Integer core;

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), csv or json.")
    Format format = Format.TABLE;

    private final TestKind kind;

    TestCommand(TestKind kind) {
        this.kind = kind;
        sizes = kind == TestKind.ATOMIC_LAT ? "8" : Sizes.USUAL;
    }

    @Override
    public void run() {
        var line = line();
        Plan plan;
        try {
            control.check();
            plan = plan();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(line, e.getMessage(), e);
        }
        Hints hints = plan.refine(provider.hints().threading(threading));
        Info info = Fabric.require(hints);
        control.listenOnAllIf(info.nic().isPresent());
        if (plan.device() != null) {
            Hmem.allocate(plan.device(), 1).close(); // fails now, not after waiting for the other side
        }
        try (ControlChannel channel =
                control.meet(line.getParent().getParseResult().originalArgs())) {
            try {
                if (!info.fabricName().equals(Libfabric.FABRIC)
                        || !control.meetsStranger()
                        || !tryUpstream(info, plan, channel, line)) {
                    try (OwnPairing pairing = new OwnPairing(plan, channel);
                            Report report = new Report(
                                    line.getOut(),
                                    line.getErr(),
                                    format,
                                    plan.sizes().size())) {
                        pairing.run(provider.facing(channel, info, hints), this::pin, report);
                    }
                }
            } catch (FabricException | TestFailure e) {
                throw channel.explain(e);
            } catch (OutOfMemoryError e) {
                throw channel.explain(new TestFailure(
                        "no memory for the buffers (" + e.getMessage() + "); use a smaller -S or -W, or raise -Xmx"));
            }
        }
    }

    /** Meets the other side as libfabric's fabtests do, and runs the test in their way if it is one of those. */
    private boolean tryUpstream(Info info, Plan plan, ControlChannel channel, CommandLine line) {
        try (FabtestsPairing pairing = new FabtestsPairing(plan, channel, control.inBand)) {
            if (!pairing.meet(info)) {
                return false;
            }
            boolean given = line.getParseResult().hasMatchedOption("-S");
            List<Long> list = !given
                    ? FabtestsPairing.USUAL_SIZES
                    : Sizes.isAll(sizes) ? plan.sizes().subList(1, plan.sizes().size()) : plan.sizes();
            try (Report report = new Report(line.getOut(), line.getErr(), format, list.size())) {
                pin();
                pairing.run(list, given ? Collections.max(list) : Sizes.SWEEP_END, report);
            }
            return true;
        }
    }

    private Plan plan() {
        checkRange("-I", iterations, 1, Long.MAX_VALUE / 2);
        checkRange("-w", warmUp, 0, Long.MAX_VALUE / 2);
        checkRange("-W", window, 1, MAX_WINDOW);
        checkRange("--pin-core", core, 0, Integer.MAX_VALUE - 1);
        checkRange("-n", threads, 1, MAX_THREADS);
        if (core != null && kind == TestKind.RDM_BW_MT) {
            throw new IllegalArgumentException("--pin-core pins one thread; start rdm_bw_mt under taskset instead");
        }
        Long injectLimit = injectSize == null ? null : Setting.parseSize(injectSize);
        if (deviceInterface != null && memory != MemoryKind.NATIVE) {
            throw new IllegalArgumentException("-D and --memory both say where the buffers are; give one");
        }
        DeviceId device = deviceInterface == null ? null : new DeviceId(deviceInterface, deviceIndex);
        return new Plan(
                Dialect.JFABRIC,
                kind,
                Sizes.parse(sizes),
                iterations,
                warmUp,
                window,
                verify,
                injectLimit,
                memory,
                device,
                operation,
                deliveryComplete,
                kind == TestKind.RDM_BW_MT ? threads : 1);
    }

    private static void checkRange(String option, @Nullable Number value, long min, long max) {
        if (value != null && (value.longValue() < min || value.longValue() > max)) {
            String bound = value.longValue() < min ? "at least " + min : "at most " + max;
            throw new IllegalArgumentException(option + " must be " + bound + ", not " + value);
        }
    }

    /** Comes after the domain has opened, so that its thread is not pinned too. */
    private void pin() {
        if (core == null) {
            return;
        }
        int chosen = control.partnerPort == null ? core : core + 1;
        try {
            Linux.pinCurrentThread(chosen);
        } catch (OsException e) {
            throw new TestFailure("cannot pin to core " + chosen + "; choose one that this process may use");
        }
    }
}
