package io.jfabric.core.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.Peer;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AddressTableTest {
    private final AddressTable table = new AddressTable(_ -> {}, _ -> {});

    private static Address address(int number) {
        return Address.parse("test://" + number);
    }

    @Test
    void indexesAreDenseAndTheLowestFreeOneIsReused() {
        List<Peer> peers =
                IntStream.range(0, 1000).mapToObj(i -> table.insert(address(i))).toList();
        assertThat(table.get(999)).isSameAs(peers.get(999));
        table.remove(peers.get(7));
        table.remove(peers.get(3));
        assertThat(table.find(address(3))).isEmpty();
        assertThatThrownBy(() -> table.get(3)).isInstanceOf(NoSuchElementException.class);
        assertThat(table.insert(address(1000)).index()).isEqualTo(3);
        assertThatIllegalArgumentException().isThrownBy(() -> table.remove(peers.get(3)));
    }

    @Test
    void aPeerStaysUntilItHasBeenRemovedAsOftenAsInserted() {
        Peer peer = table.insert(address(1));
        assertThat(table.insert(address(1))).isSameAs(peer);
        table.remove(peer);
        assertThat(table.size()).isOne();
        table.remove(peer);
        assertThat(table.size()).isZero();
    }
}
