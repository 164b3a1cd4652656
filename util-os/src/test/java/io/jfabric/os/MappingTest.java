package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class MappingTest {
    @Test
    void aClosedMappingThrows() {
        Mapping mapping = Mapping.anonymous(4096);
        mapping.close();
        mapping.close();
        assertThatIllegalStateException().isThrownBy(() -> mapping.segment().get(JAVA_BYTE, 0));
    }

    @Test
    void closedScratchPagesAreBlank() {
        ScratchPages pages = new ScratchPages(8192);
        pages.segment().set(JAVA_LONG, 4096, 5);
        pages.close();
        assertThat(pages.segment().get(JAVA_LONG, 4096)).isZero();
    }

    @Test
    void aMemoryFileCannotShrink() {
        try (Descriptor file = SharedMemory.create("test", 8192)) {
            assertThat(file.call(Syscall.FTRUNCATE, 0)).isEqualTo(-OsException.EPERM);
            assertThat(SharedMemory.sealedSize(file)).isEqualTo(8192);
        }
    }

    @Test
    void aClosedWindowIsBlankAndItsRangeIsReused() {
        try (Descriptor file = SharedMemory.create("test", 12288)) {
            Window first = new Window(file, 12288);
            Window.set(first.address(), 5);
            first.close();
            assertThat(Window.get(first.address())).isZero();
            Window.set(first.address(), 6);
            try (Window second = new Window(file, 12288)) {
                assertThat(second.address()).isEqualTo(first.address());
                assertThat(Window.get(second.address())).isEqualTo(5);
            }
        }
    }

    @Test
    void readingAProcessReportsABadAddressAndRefusesAClosedTarget() {
        int self = (int) ProcessHandle.current().pid();
        try (CallScratch scratch = new CallScratch();
                Arena arena = Arena.ofConfined()) {
            MemorySegment word = arena.allocateFrom(JAVA_LONG, 77);
            assertThat(ProcessMemory.verify(scratch, self, word.address(), 77)).isZero();
            assertThat(ProcessMemory.verify(scratch, self, word.address(), 78)).isEqualTo(OsException.ESRCH);
            assertThat(ProcessMemory.verify(scratch, self, 8, 77)).isEqualTo(OsException.EFAULT);
            Mapping target = Mapping.anonymous(4096);
            target.close();
            assertThatIllegalStateException()
                    .isThrownBy(() -> ProcessMemory.read(scratch, self, word.address(), target.segment(), 0, 8));
        }
    }

    /** A page past the end of its file raises SIGBUS at the first touch, as a huge page does that a control group denies. */
    @Test
    void aPageThatCannotBeHadIsAnErrorAndNoSignal() {
        try (Descriptor file = SharedMemory.create("test", Linux.pageSize());
                Mapping whole = Mapping.shared(file, Linux.pageSize()).proven()) {
            assertThat(whole.segment().toArray(JAVA_BYTE)).containsOnly(0);
            assertThatThrownBy(() -> Mapping.shared(file, 2L * Linux.pageSize()).proven())
                    .isInstanceOf(OsException.class);
        }
    }
}
