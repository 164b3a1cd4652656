package io.jfabric.hmem;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.jfabric.DeviceId;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.hmem.spi.MemoryInterface;
import io.jfabric.standin.Gpu;
import io.jfabric.standin.Jvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HmemTest {
    /** A plug-in whose hardware is not there. */
    public static final class Absent implements MemoryInterface {
        @Override
        public String name() {
            return "absent";
        }

        @Override
        public MemoryDriver load() {
            throw new FabricException(Errno.ENOSYS, "no card");
        }
    }

    /** Listing the interfaces loads them all, for good. */
    @BeforeEach
    void installDrivers() {
        Stream.of(Gpu.values()).forEach(Gpu::install);
    }

    private static DeviceId first(Gpu gpu) {
        return new DeviceId(gpu.install(), 0);
    }

    private static void assertRoundTrip(Memory device) {
        long[] back = new long[1];
        Hmem.copy(Memory.wrap(new long[] {42}), 0, device, 0, 8);
        Hmem.copy(device, 0, Memory.wrap(back), 0, 8);
        assertThat(back).containsExactly(42);
    }

    @Test
    void theListSaysWhichInterfacesAreLiveAndWhyNot() {
        assertThat(Hmem.interfaces())
                .extracting(status -> status.name() + " " + status.obstacle().orElse("live"))
                .containsExactly("system live", "cuda live", "ze live", "absent absent is not available: no card");
        assertThatThrownBy(() -> Hmem.allocate(new DeviceId("other", 0), 1)).hasMessageContaining("[cuda, ze, absent]");
    }

    @ParameterizedTest
    @EnumSource
    void aPointerIsIdentifiedUntilItIsFreed(Gpu gpu) {
        DeviceId last = new DeviceId(gpu.install(), Drivers.get(gpu.install()).deviceCount() - 1);
        DeviceBuffer buffer = Hmem.allocate(last, 100);
        long pointer = buffer.memory().devicePointer();
        assertThat(Hmem.identify(pointer + 99)).contains(last);
        assertThat(Hmem.identify(Arena.ofAuto().allocate(8).address())).isEmpty();
        assertRoundTrip(Memory.device(last, pointer + 3, 8));
        buffer.close();
        buffer.close();
        assertThat(Hmem.identify(pointer)).isEmpty();
        assertThat(buffer.memory().isAlive()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void misuseIsAnExceptionAndNeverAFault(Gpu gpu) {
        Memory host = Memory.wrap(ByteBuffer.allocateDirect(8 << 20));
        try (DeviceBuffer buffer = Hmem.allocate(first(gpu), 100)) {
            Memory tooLong = Memory.device(first(gpu), buffer.memory().devicePointer(), host.byteSize());
            Memory invented = Memory.device(first(gpu), 4096, 8);
            assertThatIllegalStateException().isThrownBy(() -> Hmem.copy(host, 0, tooLong, 0, host.byteSize()));
            assertThatIllegalStateException().isThrownBy(() -> Hmem.copy(invented, 0, host, 0, 8));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Hmem.copy(
                            buffer.memory(), 0, Memory.wrap(host.segment().asReadOnly()), 0, 8));
            assertThatThrownBy(buffer.memory()::segment).isInstanceOf(UnsupportedOperationException.class);
            assertRoundTrip(buffer.memory());
        }
        assertThat(catchThrowableOfType(FabricException.class, () -> Hmem.allocate(first(gpu), 1L << 50))
                        .errno())
                .isEqualTo(Errno.ENOMEM);
        assertThatThrownBy(() -> Hmem.allocate(new DeviceId(gpu.install(), 99), 1))
                .hasMessageContaining("no device");
    }

    @ParameterizedTest
    @EnumSource
    void hostMemoryIsPinnedForTheLeaseAlone(Gpu gpu) {
        try (Arena arena = Arena.ofConfined();
                DeviceBuffer buffer = Hmem.allocate(first(gpu), 8)) {
            MemorySegment host = arena.allocate(4096, 4096);
            long before = gpu.isStandIn() ? gpu.count("pins") : 0;
            try (Lease _ = Hmem.pin(first(gpu), host)) {
                assertRoundTrip(buffer.memory());
                Hmem.copy(buffer.memory(), 0, Memory.wrap(host), 0, 8);
                assertThat(host.get(JAVA_LONG, 0)).isEqualTo(42);
                assertThat(!gpu.isStandIn() || gpu.count("pins") == before + 1).isTrue();
            }
            assertThat(!gpu.isStandIn() || gpu.count("pins") == before).isTrue();
        }
    }

    @Test
    void cudaUsesThePointersContextAndRestoresTheCallers() {
        long[] owner = new long[1];
        long[] callers = new long[1];
        long[] pointer = new long[1];
        long[] current = new long[1];
        Hmem.interfaces();
        Gpu.CUDA.call("cuCtxCreate_v4", owner, 0L, 0, 0);
        Gpu.CUDA.call("cuMemAlloc_v2", pointer, 8L);
        Gpu.CUDA.call("cuCtxCreate_v4", callers, 0L, 0, 0);
        assertRoundTrip(Memory.device(DeviceId.cuda(0), pointer[0], 8));
        for (long expected : List.of(callers[0], owner[0])) {
            Gpu.CUDA.call("cuCtxPopCurrent_v2", (Object) current);
            assertThat(current).containsExactly(expected);
        }
    }

    @Test
    void levelZeroReachesAnApplicationsContextWhileItIsAdopted() {
        long[] driver = new long[1];
        long[] device = new long[1];
        long[] context = new long[1];
        long[] pointer = new long[1];
        Hmem.interfaces();
        Gpu.LEVEL_ZERO.call("zeDriverGet", new int[] {1}, driver);
        Gpu.LEVEL_ZERO.call("zeDeviceGet", driver[0], new int[] {1}, device);
        Gpu.LEVEL_ZERO.call("zeContextCreate", driver[0], new long[] {0xd, 0, 0}, context);
        Gpu.LEVEL_ZERO.call("zeMemAllocDevice", context[0], new long[] {0x15, 0, 0}, 8L, 8L, device[0], pointer);
        Memory theirs = Memory.device(DeviceId.levelZero(0), pointer[0], 8);
        try (Lease _ = Hmem.adoptContext("ze", context[0]);
                DeviceBuffer ours = Hmem.allocate(DeviceId.levelZero(0), 8)) {
            assertRoundTrip(theirs);
            Hmem.copy(theirs, 0, ours.memory(), 0, 8);
        }
        assertThatIllegalStateException().isThrownBy(() -> assertRoundTrip(theirs));
    }

    @Test
    void anotherProcessLeavesABuiltStandInAlone() throws Exception {
        Gpu.LEVEL_ZERO.install();
        Path library = Gpu.DIRECTORY.resolve("libze_loader.so.1");
        FileTime built = Files.getLastModifiedTime(library);
        assertThat(Jvm.of(Installer.class, List.of()).start().waitFor()).isZero();
        assertThat(Files.getLastModifiedTime(library)).isEqualTo(built);
    }

    static final class Installer {
        public static void main(String[] arguments) {
            Gpu.LEVEL_ZERO.install();
        }
    }
}
