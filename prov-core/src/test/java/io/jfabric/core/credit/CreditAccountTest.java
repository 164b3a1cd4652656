package io.jfabric.core.credit;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.core.CreditAccount;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class CreditAccountTest {
    @Property(seed = "1", tries = 100)
    void whatIsStoredStaysUnderTheCapAndADrainedSenderCanSendAgain(
            @ForAll long seed,
            @ForAll @LongRange(max = 1 << 20) long cap,
            @ForAll @IntRange(min = 1, max = 6) int senders) {
        Random random = new Random(seed);
        CreditBudget budget = new CreditBudget(cap);
        List<DefaultCreditAccount> accounts = Stream.generate(() -> new DefaultCreditAccount(null, budget, _ -> {}))
                .limit(senders)
                .toList();
        record Stored(DefaultCreditAccount account, int cost) {}
        Deque<Stored> store = new ArrayDeque<>();
        long held = 0;
        for (int step = 0; step < 3000; step++) {
            DefaultCreditAccount account = accounts.get(random.nextInt(senders));
            int cost = CreditAccount.cost(random.nextInt(CreditAccount.EAGER_LIMIT + 1));
            int action = random.nextInt(8);
            if (action == 0 && !store.isEmpty()) {
                Stored oldest = store.remove();
                oldest.account.released(oldest.cost);
                held -= oldest.cost;
            } else if (action < 4 && account.covers(cost)) {
                account.passed(cost);
            } else if (account.covers(cost)) {
                account.stored(cost);
                store.add(new Stored(account, cost));
                held += cost;
            }
            assertThat(held).isLessThanOrEqualTo(cap + (long) senders * CreditAccount.BASE);
        }
        store.forEach(stored -> stored.account.released(stored.cost));
        assertThat(accounts).allMatch(account -> account.covers(CreditAccount.EAGER_LIMIT));
        accounts.forEach(CreditAccount::close);
        assertThat(budget.available).isEqualTo(cap);
    }
}
